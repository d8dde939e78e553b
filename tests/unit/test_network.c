#include "src/base/numeric.h"
#include "src/nn/layers.h"
#include "src/nn/optimiser.h"
#include "src/nn/weights.h"
#include "tests/support/check.h"
#include "tests/support/network.h"

enum { ROWS = 6, STEPS = 10 };
static const char RESULTS[] = "unit/network_results.txt";

// Each builds a network with its losses, and returns its output.
static gs_layer *autoencoder(gs_network *network) {
    gs_layer *x = gs_input(network, gs_flat(9));
    gs_layer *code = gs_dense("encoder", x, 4, GS_SIGMOID);
    gs_layer *output = gs_dense("decoder", code, 9, GS_SIGMOID);
    gs_squared_error(output, x, 1);
    gs_sparsity(code, 0.05f, 0.3f);
    return output;
}

static gs_layer *cnn(gs_network *network) {
    gs_layer *x = gs_input(network, (gs_shape){5, 7, 2});
    x = gs_max_pool(gs_convolution("first", x, (gs_shape){3, 3, 3}, GS_SAME_TO_POOL, GS_RELU),
                    GS_LINEAR);
    x = gs_max_pool(gs_convolution("second", x, (gs_shape){3, 3, 4}, GS_SAME_TO_POOL, GS_LINEAR),
                    GS_RELU);
    gs_layer *logits = gs_dense("head", gs_dense("dense", x, 5, GS_TANH), 1, GS_LINEAR);
    gs_cross_entropy(logits, gs_input(network, gs_flat(1)), 1);
    return logits;
}

static gs_layer *branches(gs_network *network) {
    gs_layer *x = gs_input(network, (gs_shape){1, 12, 1}), *target = gs_input(network, gs_flat(3));
    gs_layer *shared = gs_convolution("shared", x, (gs_shape){1, 4, 3}, GS_SAME, GS_TANH);
    gs_layer *values = gs_dense("values", gs_max_pool(shared, GS_LINEAR), 3, GS_LINEAR);
    gs_layer *narrowed = gs_convolution("valid", shared, (gs_shape){1, 5, 2}, GS_VALID, GS_RELU);
    gs_layer *logits = gs_dense("logits", narrowed, 3, GS_LINEAR);
    gs_layer *output = gs_gate(values, logits);
    gs_squared_error(output, target, 1);
    gs_cross_entropy(logits, target, 0.5f);
    return output;
}

// Wide enough for whole vectors, and long enough for several blocks of rows.
static gs_layer *wide_with_dropout(gs_network *network) {
    gs_layer *x = gs_input(network, (gs_shape){20, 7, 2});
    x = gs_convolution("frozen", x, (gs_shape){1, 1, 3}, GS_VALID, GS_TANH);
    gs_network_freeze(network);
    x = gs_convolution("first", x, (gs_shape){3, 3, 17}, GS_SAME, GS_LINEAR);
    x = gs_convolution("second", gs_max_pool(x, GS_TANH), (gs_shape){2, 3, 2}, GS_VALID, GS_TANH);
    gs_layer *logits = gs_dense("head", gs_dropout("dropout", x, 0.3f), 18, GS_LINEAR);
    gs_cross_entropy(logits, gs_input(network, gs_flat(18)), 0.1f);
    return logits;
}

static gs_layer *built(gs_pool *pool, gs_layer *(*build)(gs_network *)) {
    gs_layer *output = build(gs_network_create(pool, ROWS));
    fill_with_waves(output->network);
    return output;
}

TEST(gradients_match_finite_differences) {
    GS_SCRATCH(scratch);
    gs_layer *(*const builders[])(gs_network *) = {autoencoder, cnn, branches, wide_with_dropout};
    for (int i = 0; i < GS_COUNT(builders); i++)
        check_finite_differences(built(scratch, builders[i])->network);
}

TEST(convolutions_of_any_kernel_match_finite_differences) {
    for (gs_padding padding = GS_SAME; padding <= GS_SAME_TO_POOL; padding++)
        for (int side = 1; side <= 5; side++) {
            GS_SCRATCH(scratch);
            gs_network *network = gs_network_create(scratch, 2);
            gs_layer *x = gs_input(network, (gs_shape){7, 5, 1});
            x = gs_convolution("below", x, (gs_shape){1, 1, 2}, GS_SAME, GS_TANH);
            x = gs_convolution("tested", x, (gs_shape){side, side, 3}, padding, GS_TANH);
            gs_squared_error(x, gs_input(network, x->shape), 0.05f);
            fill_with_waves(network);
            check_finite_differences(network);
        }
}

static void train(gs_pool *pool, gs_network *network, gs_optimiser_kind kind, double rate) {
    const gs_optimiser optimiser = {
        kind,        rate,           .momentum = 0.9, .weight_decay = 0.01,
        .clip = 0.2, .warm_up = 0.3, .decay = 0.9};
    int64_t *squares = GS_NEW(pool, int64_t, 2 * network->tensor_count);
    const int64_t count = network->parameters;
    gs_update update = {
        0,      STEPS, ROWS, {0, count}, {GS_NEW(pool, float, count), GS_NEW(pool, float, count)},
        squares};
    for (; update.step < STEPS; update.step++) {
        take_gradient(network);
        gs_gradient_squares(network, update.span, squares);
        gs_optimiser_update(&optimiser, network, &update);
        assert_true(gs_gradient_rescale(network));
    }
}

static void compare(const char *name, gs_layer *(*build)(gs_network *), gs_optimiser_kind kind,
                    double rate) {
    for (gs_simd simd = GS_SIMD_PLAIN; simd <= gs_simd_level(); simd++) {
        GS_SCRATCH(scratch);
        const gs_layer *output = built(scratch, build);
        gs_network *network = output->network;
        network->simd = simd;
        const float loss = (float)take_gradient(network);
        check_stored(RESULTS, gs_format(scratch, "%s.loss", name), &loss, 1);
        check_stored(RESULTS, gs_format(scratch, "%s.output", name), output->output,
                     ROWS * output->size);
        check_stored_gradient(RESULTS, gs_format(scratch, "%s.gradient", name), network);
        train(scratch, network, kind, rate);
        check_stored_weights(RESULTS, gs_format(scratch, "%s.trained", name), network);
    }
}

TEST(outputs_gradients_and_steps_match_pytorch) {
    compare("autoencoder", autoencoder, GS_SGD, 0.1);
    compare("cnn", cnn, GS_ADAM, 0.01);
    compare("branches", branches, GS_ADAM, 0.01);
}

TEST(dropout_keeps_the_mean_and_rests_outside_training) {
    enum { SIZE = 20000 };
    GS_SCRATCH(scratch);
    gs_network *network = gs_network_create(scratch, 1);
    gs_layer *x = gs_input(network, gs_flat(SIZE)), *dropped = gs_dropout("dropout", x, 0.25f);
    for (int i = 0; i < SIZE; i++)
        x->output[i] = 1;
    network->microbatch.rows = 1;
    gs_network_forward(network, dropped);
    assert_memory_equal(dropped->output, x->output, sizeof(float[SIZE]));
    network->microbatch.training = true;
    gs_network_forward(network, dropped);
    double sum = 0, zeros = 0;
    for (int i = 0; i < SIZE; i++)
        sum += dropped->output[i], zeros += dropped->output[i] == 0;
    assert_near(sum / SIZE, 1, 0.02);
    assert_near(zeros / SIZE, 0.25, 0.02);
}

TEST(damaged_weights_are_refused) {
    GS_SCRATCH(scratch);
    gs_network *network = built(scratch, cnn)->network;
    gs_state *saved = gs_state_create(scratch);
    gs_error error;
    gs_weights_save(network, saved);
    assert_ok(gs_weights_load(network, saved, &error), &error);
    gs_state_put(gs_state_find(saved, "head"), "bias", GS_F32, 1, 1, &(float){NAN});
    assert_refused(gs_weights_load(network, saved, &error), &error, "not a number");
    gs_state_put(gs_state_find(saved, "dense"), "bias", GS_F32, 1, 4, NULL);
    assert_refused(gs_weights_load(network, saved, &error), &error, "shape");
    assert_refused(gs_weights_load(network, NULL, &error), &error, "missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients_match_finite_differences),
        cmocka_unit_test(convolutions_of_any_kernel_match_finite_differences),
        cmocka_unit_test(outputs_gradients_and_steps_match_pytorch),
        cmocka_unit_test(dropout_keeps_the_mean_and_rests_outside_training),
        cmocka_unit_test(damaged_weights_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
