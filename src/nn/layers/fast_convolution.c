// Convolution along a sequence by Winograd's minimal filtering.
//
// A convolution is a product of polynomials, and such a product can be found from their values at a
// few points. The input is cut into overlapping tiles of 8 steps. Each tile, and the kernel, is
// transformed to 8 points (winograd.h). At each point the convolution is one matrix product over
// the channels, and a third transform turns the 8 results into 9 - width outputs. That takes 8
// multiplications where the direct way takes 18 to 20.
//
// The weights' gradient uses the same transforms, with the roles of kernel and output exchanged.
#include "src/base/numeric.h"
#include "src/nn/arithmetic.h"
#include "src/nn/layers.h"
#include "src/nn/layers/winograd.h"

enum { LEAST_WIDTH = 4, MOST_WIDTH = MOST_TERMS };
// A few rows at a time, so that their points stay in the cache.
enum { TILES_AT_ONCE = 64 };

// In the arrays of points, channels are padded to whole vectors.
typedef struct {
    int64_t steps, width, outputs, tiles, rows_at_once; // `outputs` of a tile, and `tiles` in a row
    int64_t point_stride, kernel_stride;
    float *points, *products; // [POINTS][tiles of all rows][channels]
    float *kernel_points;     // [POINTS][channels][filters], or the other way round going back
    float *taps;              // [width][channels][filters], likewise
} fast_convolution;

GS_INLINE int64_t padded(int64_t channels) {
    return gs_ceil_div(channels, FLOATS) * FLOATS;
}

// Arrays of `channels` floats, `stride` apart. Only those from `first` up to `end` exist.
typedef struct {
    float *values;
    int64_t stride, first, end;
} arrays;

typedef enum { FROM_TILE, FROM_TERMS, TO_TERMS } transform;

// Missing arrays read as zeros, and are not written. The last vector overlaps the one before.
GS_INLINE void apply(transform kind, int64_t terms, arrays from, arrays to, int64_t channels) {
    for (int64_t start = 0; start < channels; start += FLOATS) {
        const int64_t at = gs_min(start, channels - FLOATS);
        vector in[POINTS] = {0}, out[POINTS] = {0};
        GS_UNROLLED(int i = 0; i < POINTS; i++) {
            if (i >= from.first && i < from.end)
                in[i] = *(const vector *)(from.values + i * from.stride + at);
        }
        if (kind == FROM_TILE)
            tile_to_points(in, out);
        else if (kind == FROM_TERMS)
            terms_to_points(in, terms, out);
        else
            points_to_terms(in, terms, out);
        GS_UNROLLED(int i = 0; i < POINTS; i++) {
            if (i < to.end)
                *(vector *)(to.values + i * to.stride + at) = out[i];
        }
    }
}

// Transforms each tile of some rows, between `steps[rows][steps][channels]` and `points`. A row's
// first tile starts `left` steps before it.
GS_INLINE void apply_to_rows(const fast_convolution *self, transform kind, int64_t outputs,
                             float *steps, int64_t rows, int64_t channels, int64_t left,
                             float *points) {
    const int64_t span = kind == FROM_TILE ? POINTS : outputs, count = self->steps;
    arrays at_points = {points, self->point_stride, 0, POINTS};
    for (int64_t row = 0; row < rows; row++)
        for (int64_t step = -left; step < count - left; step += outputs) {
            const arrays at_steps = {steps + (row * count + step) * channels, channels, -step,
                                     gs_min(span, count - step)};
            apply(kind, outputs, kind == TO_TERMS ? at_points : at_steps,
                  kind == TO_TERMS ? at_steps : at_points, channels);
            at_points.values += padded(channels);
        }
}

// With a constant number of outputs, a tile stays in registers.
GS_INLINE void transform_rows(const fast_convolution *self, transform kind, float *steps,
                              int64_t rows, int64_t channels, int64_t left, float *points) {
    GS_UNROLLED(int width = LEAST_WIDTH; width <= MOST_WIDTH; width++) {
        if (width == self->width)
            apply_to_rows(self, kind, POINTS + 1 - width, steps, rows, channels, left, points);
    }
}

GS_INLINE void weigh_kernel_points(const fast_convolution *self) {
    for (int p = 0; p < POINTS; p++)
        for (int64_t i = 0; i < self->kernel_stride; i++)
            self->kernel_points[p * self->kernel_stride + i] *= POINT_WEIGHTS[p];
}

GS_VECTORISED static void transform_kernel(const fast_convolution *self, transform kind,
                                           float *taps, int64_t channels, int64_t filters) {
    if (kind == TO_TERMS)
        weigh_kernel_points(self);
    for (int64_t i = 0; i < channels; i++) {
        const arrays at_taps = {taps + i * filters, channels * filters, 0, self->width};
        const arrays at_points = {self->kernel_points + i * padded(filters), self->kernel_stride, 0,
                                  POINTS};
        apply(kind, self->width, kind == TO_TERMS ? at_points : at_taps,
              kind == TO_TERMS ? at_taps : at_points, filters);
    }
    if (kind == FROM_TERMS)
        weigh_kernel_points(self);
}

// The transforms would otherwise wait for memory. So each of the 8 products prefetches a quarter of
// one of the two arrays that the next transforms use.
static gs_region part_to_fetch(const gs_region both[2], int point) {
    return gs_region_part(both[point / (POINTS / 2)], POINTS / 2, point % (POINTS / 2));
}

// The group of rows that starts at `first`. It is empty past the end of the micro-batch.
static gs_region rows_from(const fast_convolution *self, const float *values, int64_t channels,
                           int64_t first, int64_t all_rows) {
    const int64_t size = self->steps * channels;
    return gs_region_of(values + first * size, gs_min(self->rows_at_once, all_rows - first) * size);
}

// Convolves a micro-batch's `values` with the kernel's points, from `channels` to `filters`.
GS_VECTORISED static void correlate(const gs_layer *layer, float *values, int64_t all_rows,
                                    int64_t channels, int64_t filters, int64_t left,
                                    const float *bias, float *result) {
    const fast_convolution *self = layer->self;
    for (int64_t first = 0; first < all_rows; first += self->rows_at_once) {
        const int64_t rows = gs_min(self->rows_at_once, all_rows - first);
        transform_rows(self, FROM_TILE, values + first * self->steps * channels, rows, channels,
                       left, self->points);
        const gs_region upcoming[] = {rows_from(self, result, filters, first, all_rows),
                                      rows_from(self, values, channels, first + rows, all_rows)};
        // The first point enters every output with a weight of 1, so the bias is added there.
        for (int p = 0; p < POINTS; p++)
            gs_multiply(layer->network->simd,
                        &(gs_product){.rows = rows * self->tiles,
                                      .columns = filters,
                                      .depth = channels,
                                      .a = self->points + p * self->point_stride,
                                      .a_row = {padded(channels)},
                                      .a_depth = {1},
                                      .b = self->kernel_points + p * self->kernel_stride,
                                      .b_stride = padded(filters),
                                      .c = self->products + p * self->point_stride,
                                      .c_stride = padded(filters),
                                      .bias = p ? NULL : bias,
                                      .upcoming = part_to_fetch(upcoming, p)});
        transform_rows(self, TO_TERMS, result + first * self->steps * filters, rows, filters, 0,
                       self->products);
    }
}

static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const fast_convolution *self = layer->self;
    const int64_t channels = layer->inputs[0]->shape.channels, filters = layer->shape.channels;
    transform_kernel(self, FROM_TERMS, layer->tensors[0]->values, channels, filters);
    correlate(layer, layer->inputs[0]->output, microbatch->rows, channels, filters,
              (self->width - 1) / 2, layer->tensors[1]->values, layer->output);
}

GS_VECTORISED static void add_parameter_gradients(gs_layer *layer,
                                                  const gs_microbatch *microbatch) {
    const fast_convolution *self = layer->self;
    const gs_layer *input = layer->inputs[0];
    const int64_t channels = input->shape.channels, filters = layer->shape.channels;
    for (int64_t first = 0; first < microbatch->rows; first += self->rows_at_once) {
        const int64_t rows = gs_min(self->rows_at_once, microbatch->rows - first);
        transform_rows(self, FROM_TILE, input->output + first * input->size, rows, channels,
                       (self->width - 1) / 2, self->points);
        transform_rows(self, FROM_TERMS, layer->gradient + first * layer->size, rows, filters, 0,
                       self->products);
        const gs_region upcoming[] = {
            rows_from(self, input->output, channels, first + rows, microbatch->rows),
            rows_from(self, layer->gradient, filters, first + rows, microbatch->rows)};
        for (int p = 0; p < POINTS; p++)
            gs_multiply(layer->network->simd,
                        &(gs_product){.rows = channels,
                                      .columns = filters,
                                      .depth = rows * self->tiles,
                                      .a = self->points + p * self->point_stride,
                                      .a_row = {1},
                                      .a_depth = {padded(channels)},
                                      .b = self->products + p * self->point_stride,
                                      .b_stride = padded(filters),
                                      .c = self->kernel_points + p * self->kernel_stride,
                                      .c_stride = padded(filters),
                                      .accumulate = first > 0,
                                      .upcoming = part_to_fetch(upcoming, p)});
        gs_sums_add_rows(&layer->tensors[1]->gradient, self->products, rows * self->tiles, filters,
                         padded(filters));
    }
    transform_kernel(self, TO_TERMS, self->taps, channels, filters);
    gs_sums_add(&layer->tensors[0]->gradient, 0, self->taps, self->width * channels * filters);
}

static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const fast_convolution *self = layer->self;
    const int64_t channels = layer->inputs[0]->shape.channels, filters = layer->shape.channels;
    add_parameter_gradients(layer, microbatch);
    if (!layer->input_gradients[0])
        return;
    for (int64_t tap = 0; tap < self->width; tap++)
        gs_transpose(layer->network->simd, layer->tensors[0]->values + tap * channels * filters,
                     filters, channels, filters,
                     self->taps + (self->width - 1 - tap) * filters * channels, channels);
    transform_kernel(self, FROM_TERMS, self->taps, filters, channels);
    correlate(layer, layer->gradient, microbatch->rows, filters, channels, self->width / 2, NULL,
              layer->input_gradients[0]);
}

static fast_convolution *create_workspace(gs_pool *pool, gs_shape input, int64_t filters,
                                          int64_t width) {
    fast_convolution *self = GS_NEW(pool, fast_convolution, 1);
    *self = (fast_convolution){.steps = input.width, .width = width, .outputs = POINTS + 1 - width};
    self->tiles = gs_ceil_div(self->steps, self->outputs);
    self->rows_at_once = gs_ceil_div(TILES_AT_ONCE, self->tiles);
    // A stride of an odd number of cache lines puts a tile's points in different cache sets.
    self->point_stride =
        self->rows_at_once * self->tiles * padded(gs_max(input.channels, filters)) | FLOATS;
    self->kernel_stride = padded(input.channels) * padded(filters);
    self->points = gs_alloc(pool, POINTS * self->point_stride, sizeof(float));
    self->products = gs_alloc(pool, POINTS * self->point_stride, sizeof(float));
    self->kernel_points = gs_alloc(pool, POINTS * self->kernel_stride, sizeof(float));
    self->taps = gs_alloc(pool, width * input.channels * filters, sizeof(float));
    return self;
}

gs_layer *gs_sequence_convolution(const char *name, gs_layer *input, int64_t filters, int64_t width,
                                  gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    const gs_shape from = input->shape;
    if (width < LEAST_WIDTH || width > MOST_WIDTH || gs_min(from.channels, filters) < FLOATS)
        return gs_convolution(name, input, (gs_shape){1, width, filters}, GS_SAME, activation);
    gs_layer *layer = gs_layer_add(input->network, (gs_layer){.kind = &kind,
                                                              .name = name,
                                                              .inputs = {input},
                                                              .shape = {1, from.width, filters},
                                                              .activation = activation});
    layer->self = create_workspace(input->network->pool, from, filters, width);
    gs_layer_add_weights_and_bias(layer, width * from.channels, filters);
    return layer;
}
