#include "src/base/numeric.h"
#include "src/nn/layers.h"

#include <string.h>

enum { VECTOR = 16 };

// Offsets from a window's first cell. In a sequence, `down` is 0 and the lower cells repeat.
typedef struct {
    int64_t right, down;
} window;

GS_INLINE float larger(float a, float b) {
    return b > a ? b : a;
}

GS_INLINE void take_largest(const float *restrict in, window cell, float *restrict out,
                            int64_t count) {
    for (int64_t i = 0; i < count; i++)
        out[i] = larger(larger(in[i], in[i + cell.right]),
                        larger(in[i + cell.down], in[i + cell.down + cell.right]));
}

// The gradient goes to the largest cell, or the first of equal ones. In a sequence the lower cells
// are the upper ones again, so the upper ones are written last.
GS_INLINE void route_gradient(const float *in, window cell, const float *gradient, float *to,
                              int64_t count) {
    float shares[4][VECTOR];
    for (int64_t i = 0; i < count; i++) {
        const float a = in[i], b = in[i + cell.right];
        const float c = in[i + cell.down], d = in[i + cell.down + cell.right], all = gradient[i];
        const float lower = larger(c, d) > larger(a, b) ? all : 0, upper = all - lower;
        shares[1][i] = b > a ? upper : 0;
        shares[0][i] = upper - shares[1][i];
        shares[3][i] = d > c ? lower : 0;
        shares[2][i] = lower - shares[3][i];
    }
    for (int k = 3; k >= 0; k--)
        memcpy(to + k / 2 * cell.down + k % 2 * cell.right, shares[k], count * sizeof(float));
}

GS_INLINE void visit(const gs_layer *layer, bool back, window cell, int64_t from, int64_t to,
                     int64_t count) {
    const float *in = layer->inputs[0]->output + from;
    if (back)
        route_gradient(in, cell, layer->gradient + to, layer->input_gradients[0] + from, count);
    else
        take_largest(in, cell, layer->output + to, count);
}

GS_INLINE void visit_windows(const gs_layer *layer, int64_t row, bool back) {
    const gs_layer *input = layer->inputs[0];
    const gs_shape shape = layer->shape;
    const int64_t line = input->shape.width * shape.channels;
    const int64_t whole = shape.channels - shape.channels % VECTOR;
    const window cell = {shape.channels, input->shape.height > 1 ? line : 0};
    int64_t to = row * layer->size;
    for (int64_t y = 0; y < shape.height; y++)
        for (int64_t x = 0; x < shape.width; x++, to += shape.channels) {
            const int64_t from = row * input->size + 2 * (y * line + x * shape.channels);
            for (int64_t i = 0; i < whole; i += VECTOR)
                visit(layer, back, cell, from + i, to + i, VECTOR);
            if (whole < shape.channels)
                visit(layer, back, cell, from + whole, to + whole, shape.channels % VECTOR);
        }
}

GS_VECTORISED static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    for (int64_t row = 0; row < microbatch->rows; row++)
        visit_windows(layer, row, false);
}

GS_VECTORISED static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    const int64_t size = layer->inputs[0]->size;
    const gs_shape from = layer->inputs[0]->shape;
    const bool drops_an_edge = from.width % 2 || (from.height > 1 && from.height % 2);
    for (int64_t row = 0; row < microbatch->rows; row++) {
        if (drops_an_edge)
            memset(layer->input_gradients[0] + row * size, 0, (size_t)size * sizeof(float));
        visit_windows(layer, row, true);
    }
}

gs_layer *gs_max_pool(gs_layer *input, gs_activation activation) {
    static const gs_layer_kind kind = {forward, backward};
    const gs_shape from = input->shape;
    const gs_shape to = {gs_max(1, from.height / 2), from.width / 2, from.channels};
    return gs_layer_add(
        input->network,
        (gs_layer){.kind = &kind, .inputs = {input}, .shape = to, .activation = activation});
}
