#include "src/base/numeric.h"
#include "src/nilm/augment.h"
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
    const gs_coding coding = {.window = STEPS, .appliances = 1};
    return gs_nilm_network_create(pool, gs_arnn, &options, &coding, ROWS).last;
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

static double largest_gradient(const gs_network *network, const char *layer) {
    double largest = 0;
    for (int t = 0; t < network->tensor_count; t++) {
        const gs_tensor *tensor = network->tensors[t];
        for (int64_t i = 0;
             !strcmp(tensor->layer_name, layer) && i < tensor->rows * tensor->columns; i++)
            largest = fmax(largest, fabs(gradient_at(tensor, i)));
    }
    return largest;
}

TEST(an_appliance_without_readings_teaches_nothing) {
    GS_SCRATCH(scratch);
    const gs_nilm_options options = {.window = STEPS, .gate_weight = 1, .absolute_weight = 1};
    const gs_coding coding = {.window = STEPS, .appliances = 2};
    const gs_nilm_network net = gs_nilm_network_create(scratch, gs_arnn, &options, &coding, ROWS);
    filled(net.network);
    for (int i = 0; i < ROWS * STEPS; i++)
        net.heads[1].true_power->output[i] = net.heads[1].true_gate->output[i] = NAN;
    assert_true(isfinite(take_gradient(net.network)));
    assert_true(largest_gradient(net.network, "power") > 0 &&
                largest_gradient(net.network, "gate") > 0);
    assert_near(largest_gradient(net.network, "power_2") + largest_gradient(net.network, "gate_2"),
                0, 0);
}

// Whatever is mixed, the mains hold all the appliances, and none runs twice at once.
TEST(augmented_windows_stay_true) {
    enum { LENGTH = 32, KETTLE = 1, WASHER, SIGNALS };
    const gs_coding coding = {.window = LENGTH,
                              .appliances = 2,
                              .targets = {{2000, 1000, 200, 120, 4}, {500, 20, 20, 3600, 120}}};
    int with_washer = 0, unknown = 0, unlike_a_kettle = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        float own[SIGNALS][LENGTH], other[SIGNALS][LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            own[KETTLE][i] = other[KETTLE][i] = i < 4 ? 2000 : 0;
            own[WASHER][i] = 0, other[WASHER][i] = i > 20 ? 500 : 0;
            own[GS_MAINS][i] = 100 + own[KETTLE][i];
            other[GS_MAINS][i] = 300 + other[KETTLE][i] + other[WASHER][i];
        }
        gs_augment(&(gs_augmenter){{gs_draw(1, seed)}, 1, &coding, (int)(seed % 2)}, *own, *other);
        for (int i = 0; i < LENGTH; i++) {
            const float rest = own[GS_MAINS][i] - own[KETTLE][i] - own[WASHER][i];
            assert_true(isnan(own[KETTLE][i]) || (rest > 99 && own[KETTLE][i] < 3000));
            unknown += isnan(own[KETTLE][i]);
            unlike_a_kettle += rest >= 500;
        }
        with_washer += own[WASHER][LENGTH - 1] > 0;
    }
    assert_true(with_washer > 50 && with_washer < 200 && unknown > 0 && unlike_a_kettle > 0);
}

// In an empty house, all the mains are the heater's.
TEST(only_a_burst_like_a_kettle_hides_its_truth) {
    enum { LENGTH = 128, KETTLE = 1, SIGNALS = 3 };
    const gs_coding coding = {.window = LENGTH,
                              .appliances = 2,
                              .targets = {{2000, 1000, 200, 120, 4}, {500, 20, 20, 3600, 120}}};
    int alike = 0, unlike = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        float own[SIGNALS][LENGTH] = {0}, other[SIGNALS][LENGTH] = {0};
        gs_augment(&(gs_augmenter){{gs_draw(1, seed)}, 1, &coding}, *own, *other);
        for (int first = 0, end; first < LENGTH; first = end + 1) {
            float watts = 0;
            for (end = first; end < LENGTH && own[GS_MAINS][end] > 0;)
                watts = fmaxf(watts, own[GS_MAINS][end++]);
            if (end - first < 3)
                continue;
            const bool hides = end - first <= 12 && watts >= 1300 && watts <= 3200;
            assert_true(hides ? isnan(own[KETTLE][first]) : own[KETTLE][first] == 0);
            *(hides ? &alike : &unlike) += 1;
        }
    }
    assert_true(alike > 10 && unlike > 10);
}

static gs_stretch *empty_stretch(gs_pool *pool, int64_t start) {
    gs_stretch *stretch = GS_NEW(pool, gs_stretch, 1);
    *stretch = (gs_stretch){
        .start = start, .step = 10, .watts = gs_alloc(pool, 1, sizeof *stretch->watts)};
    return stretch;
}

TEST(a_cell_is_the_mean_over_its_seconds) {
    GS_SCRATCH(scratch);
    gs_stretch *stretch = empty_stretch(scratch, 1000);
    const struct {
        uint32_t time;
        float watts;
    } mains[] = {{1000, 100},       {1006, 200}, {1012, 300}, {1036, 400},
                 {1042, GS_OUTAGE}, {1048, 500}, {1054, 500}, {1300, 600}};
    gs_power readings[GS_COUNT(mains)];
    for (int i = 0; i < GS_COUNT(mains); i++)
        readings[i] = (gs_power){.time = mains[i].time, .value = mains[i].watts, .parts = 1};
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
    return (gs_window_outputs){{inputs}};
}

TEST(overlapping_windows_line_up_with_their_cells) {
    enum { WINDOW = 9 };
    GS_SCRATCH(scratch);
    gs_stretch *stretch = empty_stretch(scratch, 7000);
    for (int cell = 0; cell < GS_STRETCH_CELLS; cell++)
        stretch->watts[GS_MAINS][cell] = cell % 500 == 0 || cell % 500 == 3 ? NAN : (float)cell;
    float inputs[GS_WINDOWS_AT_ONCE * WINDOW];
    gs_estimate(*estimates)[GS_STRETCH_CELLS] = gs_alloc(scratch, 1, sizeof *estimates);
    for (int64_t stride = 1; stride <= WINDOW; stride += 4) {
        const gs_decoder decoder = {{1, WINDOW, inputs, inputs, echo},
                                    {GS_MIN_MAX_SCALING, WINDOW, 1, 10, 1, 1, {{1, 1500}}},
                                    stride};
        gs_decode(&decoder, stretch, (gs_cells){GS_MARGIN, 3000}, estimates);
        for (int cell = GS_MARGIN; cell < 3000; cell++) {
            if (isnan(stretch->watts[GS_MAINS][cell])) {
                assert_true(isnan(estimates[0][cell].watts));
                continue;
            }
            assert_near(estimates[0][cell].watts, cell - 10, 0);
            assert_near(estimates[0][cell].on_probability, cell > 1510, 0);
        }
    }
}

enum { GATED_WINDOW = 16 };

typedef struct {
    float inputs[GS_WINDOWS_AT_ONCE * GATED_WINDOW], logits[GS_WINDOWS_AT_ONCE * GATED_WINDOW];
    int64_t windows;
} greedy_pair;

// Two appliances, both of which claim all the mains above 1,000 W.
static gs_window_outputs claim_all(void *pair, int64_t windows) {
    greedy_pair *self = pair;
    self->windows += windows;
    for (int64_t i = 0; i < windows * GATED_WINDOW; i++)
        self->logits[i] = self->inputs[i] > 1000 ? 20 : -20;
    return (gs_window_outputs){{self->inputs, self->inputs}, {self->logits, self->logits}};
}

TEST(appliances_share_the_mains_and_idle_windows_are_skipped) {
    GS_SCRATCH(scratch);
    gs_stretch *stretch = empty_stretch(scratch, 7000);
    for (int cell = 0; cell < GS_STRETCH_CELLS; cell++)
        stretch->watts[GS_MAINS][cell] = cell % 500 < 5 ? 3000 : 100;
    gs_estimate(*estimates)[GS_STRETCH_CELLS] = gs_alloc(scratch, 2, sizeof *estimates);
    greedy_pair pairs[2] = {0};
    for (int skip = 0; skip < 2; skip++) {
        const gs_decoder decoder = {
            {1, GATED_WINDOW, pairs[skip].inputs, &pairs[skip], claim_all},
            {GS_MIN_MAX_SCALING, GATED_WINDOW, 1, 0, 1, 2, {{1, 10}, {0.5f, 10}}},
            2,
            true,
            skip};
        gs_decode(&decoder, stretch, (gs_cells){GS_MARGIN, 5000}, estimates);
        for (int cell = GS_MARGIN; cell < 5000; cell++) {
            assert_near(estimates[0][cell].watts, cell % 500 < 5 ? 2000 : 0, 1e-3);
            assert_near(estimates[1][cell].watts, cell % 500 < 5 ? 1000 : 0, 1e-3);
        }
    }
    assert_true(3 * pairs[1].windows < pairs[0].windows);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_and_gradients_match_pytorch),
        cmocka_unit_test(the_fast_convolution_equals_the_direct_one),
        cmocka_unit_test(a_window_gets_the_same_bits_wherever_it_lies),
        cmocka_unit_test(an_appliance_without_readings_teaches_nothing),
        cmocka_unit_test(augmented_windows_stay_true),
        cmocka_unit_test(only_a_burst_like_a_kettle_hides_its_truth),
        cmocka_unit_test(appliances_share_the_mains_and_idle_windows_are_skipped),
        cmocka_unit_test(a_cell_is_the_mean_over_its_seconds),
        cmocka_unit_test(overlapping_windows_line_up_with_their_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
