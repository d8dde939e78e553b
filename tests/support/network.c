#include "tests/support/network.h"

#include "src/base/numeric.h"
#include "src/nn/weights.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <stdlib.h>

static void write_wave(int number, double centre, float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        values[i] =
            (float)(centre + 0.5 * sin(0.37 * (double)i * (double)i + (double)i + 2 * number));
}

void fill_with_waves(gs_network *network) {
    gs_weights_initialise(network, 0);
    for (int i = 0; i < network->tensor_count; i++) {
        const gs_tensor *tensor = network->tensors[i];
        write_wave(i, 0, tensor->values, tensor->rows * tensor->columns);
    }
    network->microbatch.rows = network->microbatch_rows;
    for (int64_t row = 0; row < network->microbatch_rows; row++)
        network->microbatch.keys[row] = row;
    int inputs = 0;
    for (gs_layer *layer = network->first; layer; layer = layer->next) {
        if (layer->kind)
            continue;
        write_wave(100 + inputs, inputs ? 0.5 : 0, layer->output,
                   network->microbatch_rows * layer->size);
        inputs++;
    }
}

static double mean_loss(gs_network *network) {
    network->microbatch.training = true;
    if (network->averaged) {
        memset(network->batch_sums, 0, (network->averaged->size + 1) * sizeof *network->batch_sums);
        gs_network_add_batch_sums(network);
    }
    return gs_network_loss(network) / (double)network->microbatch.rows;
}

double take_gradient(gs_network *network) {
    for (;;) {
        gs_gradient_clear(network);
        const double loss = mean_loss(network);
        gs_network_backward(network);
        if (gs_gradient_fits(network))
            return loss;
        assert_true(gs_gradient_rescale(network));
    }
}

static double mean_gradient(const gs_network *network, const gs_tensor *tensor, int64_t i) {
    return ldexp(tensor->gradient.values[i], -tensor->gradient.exponent) /
           (double)network->microbatch.rows;
}

static double difference(gs_network *network, float *weight, float nudge) {
    const float before = *weight;
    *weight = before + nudge;
    const double above = mean_loss(network);
    *weight = before - nudge;
    const double below = mean_loss(network);
    *weight = before;
    return (above - below) / (2 * nudge);
}

void check_finite_differences(gs_network *network) {
    take_gradient(network);
    for (int t = network->frozen_tensors; t < network->tensor_count; t++) {
        const gs_tensor *tensor = network->tensors[t];
        const int64_t count = tensor->rows * tensor->columns;
        assert_true(tensor->gradient.bound > 0);
        for (int64_t i = 0; i < count; i += 1 + count / 37) {
            const double expected = mean_gradient(network, tensor, i);
            // A long nudge may cross a kink and a short one drowns in rounding, so try several.
            double least_error = INFINITY;
            for (int bits = 6; bits <= 12; bits++)
                least_error = fmin(
                    least_error,
                    fabs(difference(network, tensor->values + i, ldexpf(1, -bits)) - expected));
            if (!(least_error <= 2e-4 + 5e-3 * fabs(expected)))
                fail_test("%s %s[%d]: %g is off by %g", tensor->layer_name, tensor->name, (int)i,
                          expected, least_error);
        }
    }
}

void check_stored(const char *file, const char *name, const float *values, int64_t count) {
    GS_SCRATCH(scratch);
    FILE *stream = fopen(gs_format(scratch, "%s/%s", GS_TESTS_DIR, file), "r");
    assert_non_null(stream);
    char word[64];
    do
        assert_int_equal(fscanf(stream, "%63s", word), 1);
    while (strcmp(word, name) != 0);
    for (int64_t i = -1; i < count; i++) {
        assert_int_equal(fscanf(stream, "%63s", word), 1);
        const double actual = i < 0 ? (double)count : values[i];
        if (!(fabs(actual - strtod(word, NULL)) <= 1e-4))
            fail_test("%s[%d] is %.7g, not %s", name, (int)i, actual, word);
    }
    fclose(stream);
}

static void check_tensors(const char *file, const char *name, const gs_network *network,
                          bool gradient) {
    GS_SCRATCH(scratch);
    float *values = GS_NEW(scratch, float, network->parameters);
    int64_t count = 0;
    for (int t = 0; t < network->tensor_count; t++) {
        const gs_tensor *tensor = network->tensors[t];
        for (int64_t i = 0; i < tensor->rows * tensor->columns; i++)
            values[count++] = gradient ? mean_gradient(network, tensor, i) : tensor->values[i];
    }
    check_stored(file, name, values, count);
}

void check_stored_gradient(const char *file, const char *name, const gs_network *network) {
    check_tensors(file, name, network, true);
}

void check_stored_weights(const char *file, const char *name, const gs_network *network) {
    check_tensors(file, name, network, false);
}
