#include "src/base/numeric.h"
#include "src/nilm/decode.h"
#include "src/nilm/networks.h"
#include "src/nn/layers.h"
#include "tests/support/check.h"
#include "tests/support/network.h"

// These three, and the treatment of weights and gradients, follow peers/make_nilm_results.py.
enum { ROWS = 27, STEPS = 13, SAMPLE = 24 };
static const char RESULTS[] = "unit/nilm_results.txt";

static gs_layer *per_step(const char *name, gs_layer *input, int64_t units) {
    return gs_sequence_convolution(name, input, units, 1, GS_TANH);
}

static gs_layer *features(gs_pool *pool) {
    return per_step("before", gs_input(gs_network_create(pool, ROWS), (gs_shape){1, STEPS, 3}), 20);
}

static gs_layer *with_loss(gs_layer *output) {
    gs_squared_error(output, gs_input(output->network, output->shape), 1);
    return output;
}

static gs_layer *lstm(gs_pool *pool) {
    return with_loss(gs_bidirectional_lstm("lstm", features(pool), 19));
}

static gs_layer *attention(gs_pool *pool) {
    gs_layer *values = features(pool);
    return with_loss(gs_attention("attention", values, per_step("keys", values, 18)));
}

static gs_layer *arnn(gs_pool *pool) {
    const gs_nilm_options options = {
        .window = STEPS, .shortcuts = true, .gate_weight = 1, .absolute_weight = 1};
    return gs_nilm_network_create(pool, gs_arnn, &options, &(gs_coding){.window = STEPS}, ROWS)
        .power;
}

static gs_network *filled(gs_network *network) {
    fill_with_waves(network);
    for (int t = 0; t < network->tensor_count; t++) {
        const gs_tensor *tensor = network->tensors[t];
        for (int64_t i = 0; tensor->rows > 1 && i < tensor->rows * tensor->columns; i++)
            tensor->values[i] *= 4 / sqrtf((float)tensor->rows);
    }
    return network;
}

static double gradient_at(const gs_tensor *tensor, int64_t i) {
    return ldexp(tensor->gradient.values[i], -tensor->gradient.exponent) / ROWS;
}

static void check_gradient(const char *name, const gs_tensor *tensor) {
    const int64_t size = tensor->rows * tensor->columns, count = gs_min(SAMPLE, size);
    double largest = 0;
    for (int64_t i = 0; i < size; i++)
        largest = fmax(largest, fabs(gradient_at(tensor, i)));
    float values[SAMPLE + 1];
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(gradient_at(tensor, i * size / count) / largest);
    values[count] = (float)largest;
    check_stored(RESULTS, name, values, count + 1);
}

static void compare(const char *name, gs_layer *(*build)(gs_pool *)) {
    for (gs_simd simd = GS_SIMD_PLAIN; simd <= gs_simd_level(); simd++) {
        GS_SCRATCH(scratch);
        const gs_layer *output = build(scratch);
        gs_network *network = filled(output->network);
        network->simd = simd;
        const float loss = (float)take_gradient(network);
        check_stored(RESULTS, gs_format(scratch, "%s.loss", name), &loss, 1);
        check_stored(RESULTS, gs_format(scratch, "%s.output", name),
                     output->output + (ROWS - 1) * output->size, output->size);
        for (int t = 0; t < network->tensor_count; t++)
            check_gradient(gs_format(scratch, "%s.gradient.%d", name, t), network->tensors[t]);
    }
}

TEST(outputs_and_gradients_match_pytorch) {
    compare("lstm", lstm);
    compare("attention", attention);
    compare("arnn", arnn);
}

static gs_network *convolution(gs_pool *pool, int64_t width, int64_t steps, bool fast) {
    gs_layer *x = gs_input(gs_network_create(pool, ROWS), (gs_shape){1, steps, 3});
    x = per_step("before", x, 21);
    with_loss(fast ? gs_sequence_convolution("tested", x, 35, width, GS_TANH)
                   : gs_convolution("tested", x, (gs_shape){1, width, 35}, GS_SAME, GS_TANH));
    return filled(x->network);
}

TEST(the_fast_convolution_equals_the_direct_one) {
    for (int64_t width = 4; width <= 6; width++)
        for (int64_t steps = 2; steps < 60; steps += 19) {
            GS_SCRATCH(scratch);
            gs_network *fast = convolution(scratch, width, steps, true);
            gs_network *direct = convolution(scratch, width, steps, false);
            const double loss = take_gradient(direct);
            assert_near(take_gradient(fast), loss, 1e-5 * loss);
            for (int t = 0; t < fast->tensor_count; t++)
                for (int64_t i = 0; i < fast->tensors[t]->rows * fast->tensors[t]->columns; i++)
                    assert_near(gradient_at(fast->tensors[t], i),
                                gradient_at(direct->tensors[t], i), 1e-4);
        }
}

TEST(a_window_gets_the_same_bits_wherever_it_lies) {
    GS_SCRATCH(scratch);
    const gs_layer *output = arnn(scratch), *input = output->network->first;
    gs_network_forward(filled(output->network), output);
    float last[STEPS];
    memcpy(last, output->output + (ROWS - 1) * STEPS, sizeof last);
    memcpy(input->output, input->output + (ROWS - 1) * input->size, input->size * sizeof(float));
    output->network->microbatch.rows = 1;
    gs_network_forward(output->network, output);
    assert_memory_equal(output->output, last, sizeof last);
}

TEST(a_cell_is_the_mean_over_its_seconds) {
    GS_SCRATCH(scratch);
    gs_stretch *stretch = GS_NEW(scratch, gs_stretch, 1);
    stretch->start = 1000, stretch->step = 10;
    const struct {
        uint32_t time;
        float watts;
    } mains[] = {{1000, 100},       {1006, 200}, {1012, 300}, {1036, 400},
                 {1042, GS_OUTAGE}, {1048, 500}, {1054, 500}, {1300, 600}};
    gs_power readings[GS_COUNT(mains)];
    for (int i = 0; i < GS_COUNT(mains); i++)
        readings[i] = (gs_power){.time = mains[i].time, .watts = mains[i].watts, .parts = 1};
    gs_stretch_fill(stretch, readings, GS_COUNT(mains));
    // A short wait is bridged, an outage spoils its cell, and a long wait is a gap.
    const float expected[31] = {140, 280, 300, 340, [5] = 500, [30] = 600};
    for (int cell = 0; cell < GS_COUNT(expected); cell++)
        if (expected[cell] != 0)
            assert_near(stretch->watts[GS_MAINS][cell], expected[cell], 0);
        else
            assert_true(isnan(stretch->watts[GS_MAINS][cell]));
}

static gs_window_outputs echo(void *inputs, int64_t windows) {
    (void)windows;
    return (gs_window_outputs){inputs};
}

TEST(overlapping_windows_line_up_with_their_cells) {
    enum { WINDOW = 9 };
    GS_SCRATCH(scratch);
    gs_stretch *stretch = GS_NEW(scratch, gs_stretch, 1);
    stretch->start = 7000, stretch->step = 10;
    for (int cell = 0; cell < GS_STRETCH_CELLS; cell++)
        stretch->watts[GS_MAINS][cell] = cell % 500 == 0 || cell % 500 == 3 ? NAN : (float)cell;
    float inputs[GS_WINDOWS_AT_ONCE * WINDOW];
    gs_estimate *estimates = GS_NEW(scratch, gs_estimate, GS_STRETCH_CELLS);
    for (int64_t stride = 1; stride <= WINDOW; stride += 4) {
        const gs_decoder decoder = {{1, WINDOW, inputs, inputs, echo},
                                    {GS_MIN_MAX_SCALING, WINDOW, 1, 10, 1},
                                    stride,
                                    1500};
        gs_decode(&decoder, stretch, (gs_cells){GS_MARGIN, 3000}, estimates);
        for (int cell = GS_MARGIN; cell < 3000; cell++) {
            if (isnan(stretch->watts[GS_MAINS][cell])) {
                assert_true(isnan(estimates[cell].watts));
                continue;
            }
            assert_near(estimates[cell].watts, cell - 10, 0);
            assert_near(estimates[cell].on_probability, cell > 1510, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_and_gradients_match_pytorch),
        cmocka_unit_test(the_fast_convolution_equals_the_direct_one),
        cmocka_unit_test(a_window_gets_the_same_bits_wherever_it_lies),
        cmocka_unit_test(a_cell_is_the_mean_over_its_seconds),
        cmocka_unit_test(overlapping_windows_line_up_with_their_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
