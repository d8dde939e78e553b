// Each step is one product for all four gates and all rows, then one fused pass over the units.
#include "base/numeric.h"
#include "base/vector_math.h"
#include "nn/sequence_layers.h"

#include <math.h>

enum { INPUT, FORGET, OUTPUT, CANDIDATE, GATES };
// Rows go through all their steps this many at a time: a whole number of the product's tiles.
enum { ROWS_AT_ONCE = 24 };
// The weights' gradient is taken over about this many rows of steps, while they are in the cache.
enum { ROWS_PER_PRODUCT = 160 };
// Added to the forget gate, so that an untrained cell remembers.
static const float FORGET_BIAS = 1;

typedef struct {
    int64_t steps, channels, units;
    float *joined[2], *gates[2], *cells[2]; // of each direction; see `pass`
    float *turned_weights;                  // of one direction, transposed
    float *sums;                            // [row][gates], before their functions
    float *gate_gradients, *joined_gradient, *cell_gradient;
} lstm;

// Some rows in one direction. The arrays are [turn][row][...], in the order of reading.
typedef struct {
    gs_layer *layer;
    int direction;
    int64_t first_row, rows;
    float *joined; // the input, then the state before this turn; it has one turn more
    float *gates;
    float *cells; // before this turn; it has one turn more
} pass;

static pass begin_pass(gs_layer *layer, const gs_lane *lane, int direction, int64_t first_row) {
    const lstm *self = layer->self;
    // Only training needs to keep what earlier rows left.
    const int64_t at = lane->training ? first_row * (self->steps + 1) : 0;
    return (pass){layer,
                  direction,
                  first_row,
                  gs_min(ROWS_AT_ONCE, lane->rows - first_row),
                  self->joined[direction] + at * (self->channels + self->units),
                  self->gates[direction] + at * GATES * self->units,
                  self->cells[direction] + at * self->units};
}

// Where a row's turn lies in the layer's input and output, in steps.
GS_INLINE int64_t place(const pass *run, int64_t steps, int64_t row, int64_t turn) {
    return (run->first_row + row) * steps + (run->direction ? steps - 1 - turn : turn);
}

GS_INLINE void advance(const float *restrict sums, float *restrict gates,
                       const float *restrict cell_before, float *restrict cell,
                       float *restrict state, float *restrict output, int64_t units) {
#pragma GCC ivdep
    for (int64_t u = 0; u < units; u++) {
        const float *sum = sums + u;
        float *gate = gates + u;
        const float input = gate[INPUT * units] = gs_sigmoid(sum[INPUT * units]);
        const float forget = gate[FORGET * units] = gs_sigmoid(sum[FORGET * units] + FORGET_BIAS);
        const float shown = gate[OUTPUT * units] = gs_sigmoid(sum[OUTPUT * units]);
        const float candidate = gate[CANDIDATE * units] = gs_tanh(sum[CANDIDATE * units]);
        cell[u] = forget * cell_before[u] + input * candidate;
        state[u] = output[u] = shown * gs_tanh(cell[u]);
    }
}

GS_VECTORISED static void read_turn(const pass *run, int64_t turn) {
    const gs_layer *layer = run->layer;
    const lstm *self = layer->self;
    const int64_t units = self->units, channels = self->channels, width = channels + units;
    const int64_t first = turn * run->rows;
    for (int64_t row = 0; row < run->rows; row++)
        memcpy(run->joined + (first + row) * width,
               layer->inputs[0]->output + place(run, self->steps, row, turn) * channels,
               channels * sizeof(float));
    gs_tensor *const *tensors = layer->tensors + 2 * run->direction;
    gs_multiply(layer->network->simd,
                &(gs_product){run->rows, GATES * units, width, .a = run->joined + first * width,
                              .a_row = {width}, .a_depth = {1}, .b = tensors[0]->values,
                              .b_stride = GATES * units, .c = self->sums, .c_stride = GATES * units,
                              .bias = tensors[1]->values});
    for (int64_t row = 0; row < run->rows; row++) {
        const int64_t now = first + row, next = now + run->rows;
        const int64_t out = 2 * place(run, self->steps, row, turn) + run->direction;
        advance(self->sums + row * GATES * units, run->gates + now * GATES * units,
                run->cells + now * units, run->cells + next * units,
                run->joined + next * width + channels, layer->output + out * units, units);
    }
}

static void forward(gs_layer *layer, const gs_lane *lane) {
    const lstm *self = layer->self;
    for (int direction = 0; direction < 2; direction++)
        for (int64_t row = 0; row < lane->rows; row += ROWS_AT_ONCE) {
            const pass run = begin_pass(layer, lane, direction, row);
            memset(run.joined, 0, run.rows * (self->channels + self->units) * sizeof(float));
            memset(run.cells, 0, run.rows * self->units * sizeof(float));
            for (int64_t turn = 0; turn < self->steps; turn++)
                read_turn(&run, turn);
        }
}

// `for_cell` comes as the gradient of this turn's cell from later turns, and leaves as that of the
// cell before.
GS_INLINE void retreat(const float *restrict gates, const float *restrict cell_before,
                       const float *restrict cell, const float *restrict from_output,
                       const float *restrict from_next_turn, float *restrict for_cell,
                       float *restrict for_gates, int64_t units) {
#pragma GCC ivdep
    for (int64_t u = 0; u < units; u++) {
        const float input = gates[INPUT * units + u], forget = gates[FORGET * units + u];
        const float shown = gates[OUTPUT * units + u], candidate = gates[CANDIDATE * units + u];
        const float squashed = gs_tanh(cell[u]), for_state = from_output[u] + from_next_turn[u];
        const float total = for_cell[u] + for_state * shown * (1 - squashed * squashed);
        for_gates[INPUT * units + u] = total * candidate * input * (1 - input);
        for_gates[FORGET * units + u] = total * cell_before[u] * forget * (1 - forget);
        for_gates[OUTPUT * units + u] = for_state * squashed * shown * (1 - shown);
        for_gates[CANDIDATE * units + u] = total * input * (1 - candidate * candidate);
        for_cell[u] = total * forget;
    }
}

GS_VECTORISED static void undo_turn(const pass *run, int64_t turn, float *for_gates) {
    const gs_layer *layer = run->layer;
    const lstm *self = layer->self;
    const int64_t units = self->units, channels = self->channels, width = channels + units;
    for (int64_t row = 0; row < run->rows; row++) {
        const int64_t now = turn * run->rows + row, next = now + run->rows;
        const int64_t out = 2 * place(run, self->steps, row, turn) + run->direction;
        retreat(run->gates + now * GATES * units, run->cells + now * units,
                run->cells + next * units, layer->gradient + out * units,
                self->joined_gradient + row * width + channels, self->cell_gradient + row * units,
                for_gates + row * GATES * units, units);
    }
    const gs_product product = {run->rows,
                                width,
                                GATES * units,
                                .a = for_gates,
                                .a_row = {GATES * units},
                                .a_depth = {1},
                                .b = self->turned_weights,
                                .b_stride = width,
                                .c = self->joined_gradient,
                                .c_stride = width};
    gs_multiply(layer->network->simd, &product);
    for (int64_t row = 0; layer->input_gradients[0] && row < run->rows; row++) {
        float *for_input =
            layer->input_gradients[0] + place(run, self->steps, row, turn) * channels;
        for (int64_t i = 0; i < channels; i++)
            for_input[i] =
                self->joined_gradient[row * width + i] + (run->direction ? for_input[i] : 0);
    }
}

static void add_own_gradients(const pass *run, int64_t first_turn, int64_t turns) {
    const lstm *self = run->layer->self;
    gs_tensor *const *tensors = run->layer->tensors + 2 * run->direction;
    const int64_t width = self->channels + self->units;
    const gs_product product = {width,
                                GATES * self->units,
                                turns * run->rows,
                                .a = run->joined + first_turn * run->rows * width,
                                .a_row = {1},
                                .a_depth = {width},
                                .b = self->gate_gradients,
                                .b_stride = GATES * self->units,
                                .sums = &tensors[0]->gradient};
    gs_multiply(run->layer->network->simd, &product);
    gs_sums_add_rows(&tensors[1]->gradient, product.b, product.depth, product.columns);
}

static void undo_pass(const pass *run) {
    const lstm *self = run->layer->self;
    const int64_t turns_at_once = ROWS_PER_PRODUCT / run->rows;
    memset(self->joined_gradient, 0, run->rows * (self->channels + self->units) * sizeof(float));
    memset(self->cell_gradient, 0, run->rows * self->units * sizeof(float));
    for (int64_t end = self->steps; end > 0; end -= turns_at_once) {
        const int64_t first = gs_max(0, end - turns_at_once);
        for (int64_t turn = end - 1; turn >= first; turn--)
            undo_turn(run, turn,
                      self->gate_gradients + (turn - first) * run->rows * GATES * self->units);
        add_own_gradients(run, first, end - first);
    }
}

static void backward(gs_layer *layer, const gs_lane *lane) {
    const lstm *self = layer->self;
    for (int direction = 0; direction < 2; direction++) {
        const gs_tensor *weights = layer->tensors[2 * direction];
        gs_transpose(layer->network->simd, weights->values, weights->columns, weights->rows,
                     weights->columns, self->turned_weights, weights->rows);
        for (int64_t row = 0; row < lane->rows; row += ROWS_AT_ONCE) {
            const pass run = begin_pass(layer, lane, direction, row);
            undo_pass(&run);
        }
    }
}

static lstm *create_workspace(gs_pool *pool, gs_shape input, int64_t units, int64_t lane_rows) {
    const int64_t width = input.channels + units, turns = lane_rows * (input.width + 1);
    const int64_t gates = GATES * units;
    lstm *self = GS_NEW(pool, lstm, 1);
    *self = (lstm){input.width,
                   input.channels,
                   units,
                   .turned_weights = gs_alloc(pool, gates * width, sizeof(float)),
                   .sums = gs_alloc(pool, ROWS_AT_ONCE * gates, sizeof(float)),
                   .gate_gradients = gs_alloc(pool, ROWS_PER_PRODUCT * gates, sizeof(float)),
                   .joined_gradient = gs_alloc(pool, ROWS_AT_ONCE * width, sizeof(float)),
                   .cell_gradient = gs_alloc(pool, ROWS_AT_ONCE * units, sizeof(float))};
    for (int direction = 0; direction < 2; direction++) {
        self->joined[direction] = gs_alloc(pool, turns * width, sizeof(float));
        self->gates[direction] = gs_alloc(pool, turns * gates, sizeof(float));
        self->cells[direction] = gs_alloc(pool, turns * units, sizeof(float));
    }
    return self;
}

gs_layer *gs_bidirectional_lstm(const char *name, gs_layer *input, int64_t units) {
    static const gs_layer_kind kind = {forward, backward};
    static const char *const names[2][2] = {{"forward_weights", "forward_bias"},
                                            {"reverse_weights", "reverse_bias"}};
    gs_network *network = input->network;
    const gs_shape shape = {1, input->shape.width, 2 * units};
    gs_layer *layer = gs_layer_add(network, (gs_layer){&kind, name, {input}, shape});
    layer->self = create_workspace(network->pool, input->shape, units, network->lane_rows);
    const int64_t width = input->shape.channels + units;
    for (int direction = 0; direction < 2; direction++) {
        gs_layer_add_tensor(layer, (gs_tensor){names[direction][0], width, GATES * units,
                                               .spread = sqrtf(3 / (float)width), .decays = true});
        gs_layer_add_tensor(layer, (gs_tensor){names[direction][1], 1, GATES * units});
    }
    return layer;
}
