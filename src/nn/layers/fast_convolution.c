// Winograd's minimal filtering along a sequence. A tile of 8 steps and the kernel are both taken to
// 8 points, where the convolution is one product over the channels for each point. That yields
// 9 - width outputs for 8 multiplications, where the direct way needs 18 to 20.
#include "base/numeric.h"
#include "nn/layers.h"
#include "nn/sequence_layers.h"

#include <string.h>

enum { POINTS = 8, LEAST_WIDTH = 4, MOST_WIDTH = 6, MOST_OUTPUTS = POINTS + 1 - LEAST_WIDTH };
// A few rows at a time, so that their points stay in the cache.
enum { FLOATS = 16, TILES_AT_ONCE = 128 };
// Every output takes the first point whole, so the bias goes there. The last point is infinity.
static const double PLACES[POINTS - 1] = {1, -1, 2, -2, 0.5, -0.5, 0};

typedef float vector __attribute__((vector_size(FLOATS * sizeof(float)), aligned(4), may_alias));

typedef struct {
    float at[POINTS][POINTS]; // [to][from]
} map;

typedef struct {
    int64_t steps, width, outputs, tiles, rows_at_once; // `outputs` of a tile, and `tiles` in a row
    int64_t point_stride;
    map from_inputs, from_kernel, to_outputs, from_outputs, to_kernel;
    float *padded;            // one row, with zeros around it
    float *points, *products; // [POINTS][tiles of all rows][channels]
    float *kernel_points;     // [POINTS][channels][filters], or the other way round going back
    float *taps;              // the same for [width]
} fast_convolution;

// The coefficients of the product of (x - place) over all finite places but one. Returns its value
// at that place.
static double vanishing_polynomial(int except, float *coefficients) {
    double value = 1;
    coefficients[0] = 1;
    for (int p = 0; p < POINTS - 1; p++) {
        if (p == except)
            continue;
        for (int i = POINTS - 1; i >= 0; i--)
            coefficients[i] = (i ? coefficients[i - 1] : 0) - (float)PLACES[p] * coefficients[i];
        value *= except < POINTS - 1 ? PLACES[except] - PLACES[p] : 1;
    }
    return value;
}

static void plan_maps(fast_convolution *self) {
    for (int p = 0; p < POINTS; p++) {
        const double norm = vanishing_polynomial(p, self->from_inputs.at[p]);
        const bool finite = p < POINTS - 1;
        double power = 1;
        for (int i = 0; i < POINTS; i++) {
            if (i < self->width)
                self->from_kernel.at[p][i] = self->to_kernel.at[i][p] =
                    finite ? (float)(power / norm) : (float)(i == self->width - 1);
            if (i < self->outputs)
                self->from_outputs.at[p][i] = self->to_outputs.at[i][p] =
                    finite ? (float)power : (float)(i == self->outputs - 1);
            power *= finite ? PLACES[p] : 1;
        }
    }
}

// Maps `ins` arrays of `count` floats to `outs` of them. The last vector overlaps the one before.
GS_INLINE void apply_map(const map *by, const float *from, int64_t from_stride, int ins, float *to,
                         int64_t to_stride, int64_t outs, int64_t count) {
    for (int64_t start = 0; start < count; start += FLOATS) {
        const int64_t at = gs_min(start, count - FLOATS);
        vector in[POINTS];
#pragma GCC unroll 8
        for (int i = 0; i < ins; i++)
            in[i] = *(const vector *)(from + i * from_stride + at);
        for (int64_t out = 0; out < outs; out++) {
            vector sum = by->at[out][0] * in[0];
#pragma GCC unroll 8
            for (int i = 1; i < ins; i++)
                sum += by->at[out][i] * in[i];
            *(vector *)(to + out * to_stride + at) = sum;
        }
    }
}

// Takes each tile of some rows to its points, after putting `left` zero steps before each row.
GS_INLINE void rows_to_points(const fast_convolution *self, const map *by, int ins,
                              const float *values, int64_t rows, int64_t channels, int64_t left,
                              float *points) {
    const int64_t size = self->steps * channels;
    memset(self->padded, 0, (size_t)(size + 2 * POINTS * channels) * sizeof(float));
    for (int64_t row = 0; row < rows; row++) {
        memcpy(self->padded + left * channels, values + row * size, (size_t)size * sizeof(float));
        for (int64_t tile = 0; tile < self->tiles; tile++, points += channels)
            apply_map(by, self->padded + tile * self->outputs * channels, channels, ins, points,
                      self->point_stride, POINTS, channels);
    }
}

// Convolves a lane's `values` with `self->taps`, from `channels` to `filters`.
GS_VECTORISED static void correlate(const gs_layer *layer, const float *values, int64_t lane_rows,
                                    int64_t channels, int64_t filters, int64_t left,
                                    const float *bias, float *result) {
    const fast_convolution *self = layer->self;
    const int64_t size = channels * filters;
    apply_map(&self->from_kernel, self->taps, size, MOST_WIDTH, self->kernel_points, size, POINTS,
              size);
    for (int64_t first = 0; first < lane_rows; first += self->rows_at_once) {
        const int64_t rows = gs_min(self->rows_at_once, lane_rows - first);
        rows_to_points(self, &self->from_inputs, POINTS, values + first * self->steps * channels,
                       rows, channels, left, self->points);
        for (int p = 0; p < POINTS; p++)
            gs_multiply(layer->network->simd,
                        &(gs_product){rows * self->tiles, filters, channels,
                                      .a = self->points + p * self->point_stride,
                                      .a_row = {channels}, .a_depth = {1},
                                      .b = self->kernel_points + p * size, .b_stride = filters,
                                      .c = self->products + p * self->point_stride,
                                      .c_stride = filters, .bias = p ? NULL : bias});
        const float *products = self->products;
        for (int64_t row = first; row < first + rows; row++)
            for (int64_t step = 0; step < self->steps; step += self->outputs, products += filters)
                apply_map(&self->to_outputs, products, self->point_stride, POINTS,
                          result + (row * self->steps + step) * filters, filters,
                          gs_min(self->outputs, self->steps - step), filters);
    }
}

static void forward(gs_layer *layer, const gs_lane *lane) {
    const fast_convolution *self = layer->self;
    const gs_tensor *weights = layer->tensors[0];
    memcpy(self->taps, weights->values, weights->rows * weights->columns * sizeof(float));
    correlate(layer, layer->inputs[0]->output, lane->rows, layer->inputs[0]->shape.channels,
              layer->shape.channels, (self->width - 1) / 2, layer->tensors[1]->values,
              layer->output);
}

GS_VECTORISED static void add_own_gradients(gs_layer *layer, const gs_lane *lane) {
    const fast_convolution *self = layer->self;
    const gs_layer *input = layer->inputs[0];
    const int64_t channels = input->shape.channels, filters = layer->shape.channels;
    const int64_t size = channels * filters;
    for (int64_t first = 0; first < lane->rows; first += self->rows_at_once) {
        const int64_t rows = gs_min(self->rows_at_once, lane->rows - first);
        rows_to_points(self, &self->from_inputs, POINTS, input->output + first * input->size, rows,
                       channels, (self->width - 1) / 2, self->points);
        rows_to_points(self, &self->from_outputs, MOST_OUTPUTS,
                       layer->gradient + first * layer->size, rows, filters, 0, self->products);
        for (int p = 0; p < POINTS; p++)
            gs_multiply(layer->network->simd,
                        &(gs_product){channels, filters, rows * self->tiles,
                                      .a = self->points + p * self->point_stride, .a_row = {1},
                                      .a_depth = {channels},
                                      .b = self->products + p * self->point_stride,
                                      .b_stride = filters, .c = self->kernel_points + p * size,
                                      .c_stride = filters, .accumulate = first > 0});
        gs_sums_add_rows(&layer->tensors[1]->gradient, self->products, rows * self->tiles, filters);
    }
    apply_map(&self->to_kernel, self->kernel_points, size, POINTS, self->taps, size, self->width,
              size);
    gs_sums_add(&layer->tensors[0]->gradient, 0, self->taps, self->width * size);
}

static void backward(gs_layer *layer, const gs_lane *lane) {
    const fast_convolution *self = layer->self;
    const int64_t channels = layer->inputs[0]->shape.channels, filters = layer->shape.channels;
    add_own_gradients(layer, lane);
    if (!layer->input_gradients[0])
        return;
    for (int64_t tap = 0; tap < self->width; tap++)
        gs_transpose(layer->network->simd, layer->tensors[0]->values + tap * channels * filters,
                     filters, channels, filters,
                     self->taps + (self->width - 1 - tap) * filters * channels, channels);
    correlate(layer, layer->gradient, lane->rows, filters, channels, self->width / 2, NULL,
              layer->input_gradients[0]);
}

gs_layer *gs_sequence_convolution(const char *name, gs_layer *input, int64_t filters, int64_t width,
                                  gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    const int64_t steps = input->shape.width, channels = input->shape.channels;
    if (width < LEAST_WIDTH || width > MOST_WIDTH || gs_min(channels, filters) < FLOATS)
        return gs_convolution(name, input, (gs_shape){1, width, filters}, GS_SAME, activation);
    gs_pool *pool = input->network->pool;
    const int64_t outputs = POINTS + 1 - width, tiles = gs_ceil_div(steps, outputs);
    const int64_t rows = gs_ceil_div(TILES_AT_ONCE, tiles), widest = gs_max(channels, filters);
    // An odd number of cache lines keeps the points of a tile out of each other's way.
    const int64_t stride = (gs_ceil_div(rows * tiles * widest, FLOATS) | 1) * FLOATS;
    fast_convolution *self = GS_NEW(pool, fast_convolution, 1);
    *self = (fast_convolution){
        steps,
        width,
        outputs,
        tiles,
        rows,
        stride,
        .padded = gs_alloc(pool, (steps + 2 * POINTS) * widest, sizeof(float)),
        .points = gs_alloc(pool, POINTS * stride, sizeof(float)),
        .products = gs_alloc(pool, POINTS * stride, sizeof(float)),
        .kernel_points = gs_alloc(pool, POINTS * channels * filters, sizeof(float)),
        .taps = gs_alloc(pool, MOST_WIDTH * channels * filters, sizeof(float))};
    plan_maps(self);
    gs_layer *layer = gs_layer_add(
        input->network,
        (gs_layer){&kind, name, {input}, {1, steps, filters}, activation, .self = self});
    gs_layer_add_weights_and_bias(layer, width * channels, filters);
    return layer;
}
