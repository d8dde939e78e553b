// Convolutions as matrix products that read their patches in place, through tables of offsets.
#include "base/numeric.h"
#include "nn/layers.h"

#include <string.h>

// A few rows at a time, so that their padded copy stays in the cache.
enum { POSITIONS_AT_ONCE = 512 };

// The patches of one array, as a matrix [position][tap and channel].
typedef struct {
    gs_shape source, padded;
    int64_t top, left; // zeros before the source
    int64_t positions; // in one row
    int64_t depth;
    int64_t *position_at, *depth_at;
    float *copy; // null where there is no padding
} patches;

typedef struct {
    int64_t rows_at_once, taps;
    patches of_input, of_gradient;
    float *turned_weights; // [taps, last first][filters][input channels]
} convolution;

static patches plan_patches(gs_pool *pool, gs_shape source, gs_shape kernel, gs_shape result,
                            int64_t top, int64_t left, int64_t rows) {
    const int64_t channels = source.channels, run = kernel.width * channels;
    const gs_shape padded = {result.height + kernel.height - 1, result.width + kernel.width - 1};
    const int64_t line = padded.width * channels;
    patches plan = {source, padded, top, left, result.height * result.width, kernel.height * run};
    int64_t *at = plan.position_at = GS_NEW(pool, int64_t, plan.positions * rows);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t y = 0; y < result.height; y++)
            for (int64_t x = 0; x < result.width; x++)
                *at++ = (row * padded.height + y) * line + x * channels;
    plan.depth_at = GS_NEW(pool, int64_t, plan.depth);
    for (int64_t k = 0; k < plan.depth; k++)
        plan.depth_at[k] = k / run * line + k % run;
    if (padded.height != source.height || padded.width != source.width)
        plan.copy = GS_NEW(pool, float, padded.height *line *rows);
    return plan;
}

static const float *pad(const patches *plan, const float *values, int64_t rows) {
    if (!plan->copy)
        return values;
    const int64_t channels = plan->source.channels, line = plan->source.width * channels;
    for (int64_t row = 0; row < rows; row++)
        for (int64_t y = 0; y < plan->source.height; y++, values += line) {
            const int64_t padded_y = row * plan->padded.height + plan->top + y;
            memcpy(plan->copy + (padded_y * plan->padded.width + plan->left) * channels, values,
                   (size_t)line * sizeof *values);
        }
    return plan->copy;
}

// The patches of some rows, times `weights[depth][columns]`.
static gs_product correlation(const patches *plan, const float *values, int64_t rows,
                              const float *weights, int64_t columns, float *result) {
    return (gs_product){rows * plan->positions,
                        columns,
                        plan->depth,
                        .a = pad(plan, values, rows),
                        .a_row.at = plan->position_at,
                        .a_depth.at = plan->depth_at,
                        .b = weights,
                        .b_stride = columns,
                        .c = result,
                        .c_stride = columns};
}

static void forward(gs_layer *layer, const gs_lane *lane) {
    const convolution *self = layer->self;
    const gs_layer *input = layer->inputs[0];
    for (int64_t row = 0; row < lane->rows; row += self->rows_at_once) {
        gs_product product =
            correlation(&self->of_input, input->output + row * input->size,
                        gs_min(self->rows_at_once, lane->rows - row), layer->tensors[0]->values,
                        layer->shape.channels, layer->output + row * layer->size);
        product.bias = layer->tensors[1]->values;
        gs_multiply(layer->network->simd, &product);
    }
}

static void add_own_gradients(gs_layer *layer, int64_t row, int64_t rows) {
    const patches *plan = &((const convolution *)layer->self)->of_input;
    const gs_layer *input = layer->inputs[0];
    const gs_product product = {plan->depth,
                                layer->shape.channels,
                                rows * plan->positions,
                                .a = pad(plan, input->output + row * input->size, rows),
                                .a_row.at = plan->depth_at,
                                .a_depth.at = plan->position_at,
                                .b = layer->gradient + row * layer->size,
                                .b_stride = layer->shape.channels,
                                .sums = &layer->tensors[0]->gradient};
    gs_multiply(layer->network->simd, &product);
    gs_sums_add_rows(&layer->tensors[1]->gradient, product.b, product.depth, product.columns);
}

static void backward(gs_layer *layer, const gs_lane *lane) {
    const convolution *self = layer->self;
    const gs_layer *input = layer->inputs[0];
    const int64_t channels = input->shape.channels, filters = layer->shape.channels;
    float *input_gradient = layer->input_gradients[0];
    for (int64_t tap = 0; input_gradient && tap < self->taps; tap++)
        gs_transpose(layer->network->simd, layer->tensors[0]->values + tap * channels * filters,
                     filters, channels, filters,
                     self->turned_weights + (self->taps - 1 - tap) * filters * channels, channels);
    for (int64_t row = 0; row < lane->rows; row += self->rows_at_once) {
        const int64_t rows = gs_min(self->rows_at_once, lane->rows - row);
        add_own_gradients(layer, row, rows);
        if (!input_gradient)
            continue;
        const gs_product product =
            correlation(&self->of_gradient, layer->gradient + row * layer->size, rows,
                        self->turned_weights, channels, input_gradient + row * input->size);
        gs_multiply(layer->network->simd, &product);
    }
}

gs_layer *gs_convolution(const char *name, gs_layer *input, gs_shape kernel, gs_padding padding,
                         gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    gs_pool *pool = input->network->pool;
    const gs_shape from = input->shape, reach = {kernel.height - 1, kernel.width - 1};
    const bool same = padding == GS_SAME;
    const gs_shape to = {from.height - (same ? 0 : reach.height),
                         from.width - (same ? 0 : reach.width), kernel.channels};
    const int64_t top = same ? reach.height / 2 : 0, left = same ? reach.width / 2 : 0;
    const int64_t rows = gs_ceil_div(POSITIONS_AT_ONCE, from.height * from.width);
    const int64_t taps = kernel.height * kernel.width;
    const convolution self = {
        rows, taps, plan_patches(pool, from, kernel, to, top, left, rows),
        plan_patches(pool, to, kernel, from, reach.height - top, reach.width - left, rows),
        GS_NEW(pool, float, from.channels *to.channels *taps)};
    gs_layer *layer =
        gs_layer_add(input->network, (gs_layer){&kind, name, {input}, to, activation});
    layer->self = gs_copy(pool, &self, 1, sizeof self);
    gs_layer_add_weights_and_bias(layer, taps * from.channels, to.channels);
    return layer;
}
