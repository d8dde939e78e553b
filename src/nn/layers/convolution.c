// Convolutions as matrix products. The input's patches form a matrix with a row for each output
// position, as in im2col. That matrix is never built: the product reads it in place, through one
// table of offsets for the positions and one for the values within a patch.
//
// The weights' gradient is that matrix transposed, times the output's gradient. The input's
// gradient is another convolution, of the output's gradient with the flipped weights.
#include "src/base/numeric.h"
#include "src/nn/layers.h"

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
    int64_t rows_at_once;
    gs_shape kernel;
    // If the output is narrower than the kernel, patches of its gradient would be mostly padding.
    // Each of its lines is then treated as one position with many channels, which yields a whole
    // line of the input's gradient.
    bool by_lines;
    patches of_input, of_gradient;
    float *flipped_weights; // [of_gradient.depth][flipped_columns]
    int64_t flipped_columns;
} convolution;

static patches plan_patches(gs_pool *pool, gs_shape source, gs_shape kernel, gs_shape result,
                            int64_t top, int64_t left, int64_t rows) {
    const int64_t channels = source.channels, run = kernel.width * channels;
    const gs_shape padded = {gs_max(result.height + kernel.height - 1, top + source.height),
                             gs_max(result.width + kernel.width - 1, left + source.width)};
    const int64_t line = padded.width * channels;
    patches plan = {.source = source,
                    .padded = padded,
                    .top = top,
                    .left = left,
                    .positions = result.height * result.width,
                    .depth = kernel.height * run};
    int64_t *at = plan.position_at = GS_NEW(pool, int64_t, plan.positions * rows);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t y = 0; y < result.height; y++)
            for (int64_t x = 0; x < result.width; x++)
                *at++ = (row * padded.height + y) * line + x * channels;
    plan.depth_at = GS_NEW(pool, int64_t, plan.depth);
    for (int64_t k = 0; k < plan.depth; k++)
        plan.depth_at[k] = k / run * line + k % run;
    if (padded.height != source.height || padded.width != source.width)
        plan.copy = gs_alloc(pool, padded.height * line * rows, sizeof(float));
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
    return (gs_product){.rows = rows * plan->positions,
                        .columns = columns,
                        .depth = plan->depth,
                        .a = pad(plan, values, rows),
                        .a_row.at = plan->position_at,
                        .a_depth.at = plan->depth_at,
                        .b = weights,
                        .b_stride = columns,
                        .c = result,
                        .c_stride = columns};
}

// The next group of rows of an array with `size` values in each row, for prefetching.
static gs_region rows_after(const gs_layer *layer, const float *values, int64_t size, int64_t row,
                            const gs_microbatch *microbatch) {
    const int64_t at_once = ((const convolution *)layer->self)->rows_at_once;
    const int64_t first = gs_min(row + at_once, microbatch->rows);
    return gs_region_of(values + first * size, gs_min(at_once, microbatch->rows - first) * size);
}

static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const convolution *self = layer->self;
    const gs_layer *input = layer->inputs[0];
    for (int64_t row = 0; row < microbatch->rows; row += self->rows_at_once) {
        gs_product product = correlation(&self->of_input, input->output + row * input->size,
                                         gs_min(self->rows_at_once, microbatch->rows - row),
                                         layer->tensors[0]->values, layer->shape.channels,
                                         layer->output + row * layer->size);
        product.bias = layer->tensors[1]->values;
        product.upcoming = rows_after(layer, input->output, input->size, row, microbatch);
        gs_multiply(layer->network->simd, &product);
    }
}

static void add_parameter_gradients(gs_layer *layer, int64_t row, int64_t rows) {
    const patches *plan = &((const convolution *)layer->self)->of_input;
    const gs_layer *input = layer->inputs[0];
    const gs_product product = {.rows = plan->depth,
                                .columns = layer->shape.channels,
                                .depth = rows * plan->positions,
                                .a = pad(plan, input->output + row * input->size, rows),
                                .a_row.at = plan->depth_at,
                                .a_depth.at = plan->position_at,
                                .b = layer->gradient + row * layer->size,
                                .b_stride = layer->shape.channels,
                                .sums = &layer->tensors[0]->gradient};
    gs_multiply(layer->network->simd, &product);
    gs_sums_add_rows(&layer->tensors[1]->gradient, product.b, product.depth, product.columns,
                     product.b_stride);
}

// Mirrors the kernel and swaps its channels with its filters, for the input's gradient.
static void flip_weights(const gs_layer *layer) {
    const convolution *self = layer->self;
    const gs_shape kernel = self->kernel;
    const int64_t channels = layer->inputs[0]->shape.channels, filters = kernel.channels;
    const int64_t columns = self->flipped_columns;
    const int64_t cells = self->by_lines ? layer->shape.width : kernel.width;
    float *flipped = self->flipped_weights;
    for (int64_t y = kernel.height - 1; y >= 0; y--)
        for (int64_t cell = 0; cell < cells; cell++, flipped += filters * columns)
            for (int64_t to = 0; to < columns / channels; to++) {
                const int64_t x = (self->by_lines ? to + self->of_input.left : cells - 1) - cell;
                if (x >= 0 && x < kernel.width)
                    gs_transpose(layer->network->simd,
                                 layer->tensors[0]->values +
                                     (y * kernel.width + x) * channels * filters,
                                 filters, channels, filters, flipped + to * channels, columns);
            }
}

static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const convolution *self = layer->self;
    const gs_layer *input = layer->inputs[0];
    float *input_gradient = layer->input_gradients[0];
    if (input_gradient)
        flip_weights(layer);
    for (int64_t row = 0; row < microbatch->rows; row += self->rows_at_once) {
        const int64_t rows = gs_min(self->rows_at_once, microbatch->rows - row);
        add_parameter_gradients(layer, row, rows);
        if (!input_gradient)
            continue;
        const gs_product product = correlation(
            &self->of_gradient, layer->gradient + row * layer->size, rows, self->flipped_weights,
            self->flipped_columns, input_gradient + row * input->size);
        gs_multiply(layer->network->simd, &product);
    }
}

static void plan_backward(gs_pool *pool, gs_shape from, gs_shape to, convolution *self) {
    const gs_shape kernel = self->kernel;
    const int64_t top = kernel.height - 1 - self->of_input.top;
    const int64_t left = kernel.width - 1 - self->of_input.left;
    self->by_lines = to.width < kernel.width;
    self->of_gradient = self->by_lines
                            ? plan_patches(pool, (gs_shape){to.height, 1, to.width * to.channels},
                                           (gs_shape){kernel.height, 1}, (gs_shape){from.height, 1},
                                           top, 0, self->rows_at_once)
                            : plan_patches(pool, to, kernel, from, top, left, self->rows_at_once);
    self->flipped_columns = from.channels * (self->by_lines ? from.width : 1);
    self->flipped_weights = GS_NEW(pool, float, self->of_gradient.depth * self->flipped_columns);
}

static int64_t result_side(int64_t side, int64_t reach, gs_padding padding) {
    if (padding == GS_VALID)
        return side - reach;
    return padding == GS_SAME_TO_POOL && side > 1 ? side - side % 2 : side;
}

gs_layer *gs_convolution(const char *name, gs_layer *input, gs_shape kernel, gs_padding padding,
                         gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    gs_pool *pool = input->network->pool;
    const gs_shape from = input->shape, reach = {kernel.height - 1, kernel.width - 1};
    const bool same = padding != GS_VALID;
    const gs_shape to = {result_side(from.height, reach.height, padding),
                         result_side(from.width, reach.width, padding), kernel.channels};
    const int64_t top = same ? reach.height / 2 : 0, left = same ? reach.width / 2 : 0;
    const int64_t rows = gs_ceil_div(POSITIONS_AT_ONCE, from.height * from.width);
    convolution self = {.rows_at_once = rows,
                        .kernel = kernel,
                        .of_input = plan_patches(pool, from, kernel, to, top, left, rows)};
    plan_backward(pool, from, to, &self);
    gs_layer *layer = gs_layer_add(
        input->network,
        (gs_layer){
            .kind = &kind, .name = name, .inputs = {input}, .shape = to, .activation = activation});
    layer->self = gs_copy(pool, &self, 1, sizeof self);
    gs_layer_add_weights_and_bias(layer, self.of_input.depth, to.channels);
    return layer;
}
