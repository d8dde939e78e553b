// A bidirectional LSTM. Each direction runs on its own, over a few rows at a time.
//
// A step is one matrix product, of the input and the previous state with the weights of all four
// gates, and then a pass over the units that applies the gates. Every step leaves a record for each
// row, from which backpropagation through time later runs in reverse.
#include "src/base/numeric.h"
#include "src/nn/arithmetic.h"
#include "src/nn/layers.h"

enum { INPUT, FORGET, OUTPUT, CANDIDATE, GATES };
// Rows go through all their steps this many at a time: a whole number of the product's tiles.
enum { ROWS_AT_ONCE = 24 };
// The weights' gradient is taken over about this many rows of steps, while they are in the cache.
enum { ROWS_PER_PRODUCT = 160 };
// Added to the forget gate, so that an untrained cell remembers.
static const float FORGET_BIAS = 1;

// Steps are counted in the direction's order of reading. A record holds the step's input and the
// previous state (together `joined` values), then the previous cell, then the gates.
typedef struct {
    int64_t steps, channels, units;
    int64_t joined, cell_at, gates_at, record_size;
    float *records[2];     // of each direction, pass by pass
    float *packed_weights; // of one direction; transposed when going back
    float *gate_gradients, *joined_gradient, *cell_gradient;
} lstm;

// Some rows in one direction.
typedef struct {
    gs_layer *layer;
    const lstm *self;
    int direction;
    int64_t first_row, rows;
    float *records; // [steps + 1][rows]
} pass;

static pass begin_pass(gs_layer *layer, const gs_microbatch *microbatch, int direction,
                       int64_t first_row) {
    const lstm *self = layer->self;
    // Only training needs the records of earlier rows. Otherwise each pass reuses the same memory.
    const int64_t kept = microbatch->training ? first_row * (self->steps + 1) : 0;
    return (pass){.layer = layer,
                  .self = self,
                  .direction = direction,
                  .first_row = first_row,
                  .rows = gs_min(ROWS_AT_ONCE, microbatch->rows - first_row),
                  .records = self->records[direction] + kept * self->record_size};
}

GS_INLINE float *record_of(const pass *run, int64_t step, int64_t row) {
    return run->records + (step * run->rows + row) * run->self->record_size;
}

static gs_region records_of(const pass *run, int64_t step) {
    const int64_t size = run->self->record_size;
    return (gs_region){record_of(run, gs_clamp(step, 0, run->self->steps), 0), run->rows, size,
                       size};
}

// The index of a row's step in the layer's input, which the second direction reads backwards.
GS_INLINE int64_t place(const pass *run, int64_t step, int64_t row) {
    const int64_t steps = run->self->steps;
    return (run->first_row + row) * steps + (run->direction ? steps - 1 - step : step);
}

GS_INLINE int64_t output_offset(const pass *run, int64_t step, int64_t row) {
    return (2 * place(run, step, row) + run->direction) * run->self->units;
}

static void pack_weights(const gs_layer *layer, int direction, bool transposed) {
    const gs_tensor *weights = layer->tensors[2 * direction];
    const gs_product product = {.columns = transposed ? weights->rows : weights->columns,
                                .depth = transposed ? weights->columns : weights->rows,
                                .b = weights->values,
                                .b_stride = weights->columns,
                                .b_transposed = transposed};
    gs_pack(layer->network->simd, &product, ((lstm *)layer->self)->packed_weights);
}

// Applies the gates' activations in place, and computes the new cell.
GS_INLINE void activate_gates(float *gates, const float *cell_before, float *cell, int64_t units) {
    float *input = gates + INPUT * units, *forget = gates + FORGET * units;
    float *output_gate = gates + OUTPUT * units, *candidate = gates + CANDIDATE * units;
#pragma GCC ivdep
    for (int64_t u = 0; u < units; u++) {
        input[u] = gs_fused_sigmoid(input[u]);
        forget[u] = gs_fused_sigmoid(forget[u] + FORGET_BIAS);
        output_gate[u] = gs_fused_sigmoid(output_gate[u]);
        candidate[u] = gs_fused_tanh(candidate[u]);
        cell[u] = forget[u] * cell_before[u] + input[u] * candidate[u];
    }
}

GS_INLINE void write_state(const float *output_gate, const float *cell, float *state, float *output,
                           int64_t units) {
#pragma GCC ivdep
    for (int64_t u = 0; u < units; u++)
        state[u] = output[u] = output_gate[u] * gs_fused_tanh(cell[u]);
}

GS_VECTORISED static void forward_step(const pass *run, int64_t step) {
    const gs_layer *layer = run->layer;
    const lstm *self = run->self;
    const int64_t units = self->units, channels = self->channels;
    for (int64_t row = 0; row < run->rows; row++)
        memcpy(record_of(run, step, row),
               layer->inputs[0]->output + place(run, step, row) * channels,
               channels * sizeof(float));
    const gs_product product = {.rows = run->rows,
                                .columns = GATES * units,
                                .depth = self->joined,
                                .a = record_of(run, step, 0),
                                .a_row = {self->record_size},
                                .a_depth = {1},
                                .packed = self->packed_weights,
                                .c = record_of(run, step, 0) + self->gates_at,
                                .c_stride = self->record_size,
                                .bias = layer->tensors[2 * run->direction + 1]->values,
                                .upcoming = records_of(run, step + 1)};
    gs_multiply(layer->network->simd, &product);
    for (int64_t row = 0; row < run->rows; row++) {
        float *now = record_of(run, step, row), *next = record_of(run, step + 1, row);
        gs_prefetch(layer->output + output_offset(run, step, row), units);
        gs_prefetch(layer->inputs[0]->output +
                        place(run, gs_min(step + 1, self->steps - 1), row) * channels,
                    channels);
        activate_gates(now + self->gates_at, now + self->cell_at, next + self->cell_at, units);
    }
    for (int64_t row = 0; row < run->rows; row++) {
        float *now = record_of(run, step, row), *next = record_of(run, step + 1, row);
        write_state(now + self->gates_at + OUTPUT * units, next + self->cell_at, next + channels,
                    layer->output + output_offset(run, step, row), units);
    }
}

static void forward(gs_layer *layer, const gs_microbatch *microbatch) {
    const lstm *self = layer->self;
    for (int direction = 0; direction < 2; direction++) {
        pack_weights(layer, direction, false);
        for (int64_t row = 0; row < microbatch->rows; row += ROWS_AT_ONCE) {
            const pass run = begin_pass(layer, microbatch, direction, row);
            memset(run.records, 0, run.rows * self->record_size * sizeof(float));
            for (int64_t step = 0; step < self->steps; step++)
                forward_step(&run, step);
        }
    }
}

// On entry `for_cell` is the gradient of this step's cell from later steps. On return it is the
// gradient of the previous cell.
GS_INLINE void cell_backward(const float *gates, const float *cell_before, const float *cell,
                             const float *from_output, const float *from_next_step, float *for_cell,
                             float *for_gates, int64_t units) {
#pragma GCC ivdep
    for (int64_t u = 0; u < units; u++) {
        const float input = gates[INPUT * units + u], forget = gates[FORGET * units + u];
        const float output_gate = gates[OUTPUT * units + u],
                    candidate = gates[CANDIDATE * units + u];
        const float tanh_cell = gs_fused_tanh(cell[u]),
                    for_state = from_output[u] + from_next_step[u];
        const float total = for_cell[u] + for_state * output_gate * (1 - tanh_cell * tanh_cell);
        for_gates[INPUT * units + u] = total * candidate * input * (1 - input);
        for_gates[FORGET * units + u] = total * cell_before[u] * forget * (1 - forget);
        for_gates[OUTPUT * units + u] = for_state * tanh_cell * output_gate * (1 - output_gate);
        for_gates[CANDIDATE * units + u] = total * input * (1 - candidate * candidate);
        for_cell[u] = total * forget;
    }
}

// The first direction writes the input's gradient, and the second adds to it.
GS_INLINE void write_input_gradient(const pass *run, int64_t step) {
    const lstm *self = run->self;
    for (int64_t row = 0; row < run->rows; row++) {
        float *restrict for_input =
            run->layer->input_gradients[0] + place(run, step, row) * self->channels;
        const float *found = self->joined_gradient + row * self->joined;
        for (int64_t i = 0; i < self->channels; i++)
            for_input[i] = found[i] + (run->direction ? for_input[i] : 0);
    }
}

GS_VECTORISED static void backward_step(const pass *run, int64_t step, float *for_gates) {
    const gs_layer *layer = run->layer;
    const lstm *self = run->self;
    const int64_t units = self->units;
    for (int64_t row = 0; row < run->rows; row++) {
        const float *now = record_of(run, step, row), *next = record_of(run, step + 1, row);
        gs_prefetch(layer->gradient + output_offset(run, gs_max(step - 1, 0), row), units);
        if (layer->input_gradients[0])
            gs_prefetch(layer->input_gradients[0] + place(run, step, row) * self->channels,
                        self->channels);
        cell_backward(now + self->gates_at, now + self->cell_at, next + self->cell_at,
                      layer->gradient + output_offset(run, step, row),
                      self->joined_gradient + row * self->joined + self->channels,
                      self->cell_gradient + row * units, for_gates + row * GATES * units, units);
    }
    const gs_product product = {.rows = run->rows,
                                .columns = self->joined,
                                .depth = GATES * units,
                                .a = for_gates,
                                .a_row = {GATES * units},
                                .a_depth = {1},
                                .packed = self->packed_weights,
                                .c = self->joined_gradient,
                                .c_stride = self->joined,
                                .upcoming = records_of(run, step - 1)};
    gs_multiply(layer->network->simd, &product);
    if (layer->input_gradients[0])
        write_input_gradient(run, step);
}

static void add_parameter_gradients(const pass *run, int64_t first_step, int64_t steps) {
    const lstm *self = run->self;
    gs_tensor *const *tensors = run->layer->tensors + 2 * run->direction;
    const gs_product product = {.rows = self->joined,
                                .columns = GATES * self->units,
                                .depth = steps * run->rows,
                                .a = record_of(run, first_step, 0),
                                .a_row = {1},
                                .a_depth = {self->record_size},
                                .b = self->gate_gradients,
                                .b_stride = GATES * self->units,
                                .sums = &tensors[0]->gradient};
    gs_multiply(run->layer->network->simd, &product);
    gs_sums_add_rows(&tensors[1]->gradient, product.b, product.depth, product.columns,
                     product.b_stride);
}

static void backward_pass(const pass *run) {
    const lstm *self = run->self;
    const int64_t steps_at_once = ROWS_PER_PRODUCT / run->rows;
    memset(self->joined_gradient, 0, run->rows * self->joined * sizeof(float));
    memset(self->cell_gradient, 0, run->rows * self->units * sizeof(float));
    for (int64_t end = self->steps; end > 0; end -= steps_at_once) {
        const int64_t first = gs_max(0, end - steps_at_once);
        for (int64_t step = end - 1; step >= first; step--)
            backward_step(run, step,
                          self->gate_gradients + (step - first) * run->rows * GATES * self->units);
        add_parameter_gradients(run, first, end - first);
    }
}

static void backward(gs_layer *layer, const gs_microbatch *microbatch) {
    for (int direction = 0; direction < 2; direction++) {
        pack_weights(layer, direction, true);
        for (int64_t row = 0; row < microbatch->rows; row += ROWS_AT_ONCE) {
            const pass run = begin_pass(layer, microbatch, direction, row);
            backward_pass(&run);
        }
    }
}

static lstm *create_workspace(gs_pool *pool, gs_shape input, int64_t units,
                              int64_t microbatch_rows) {
    const int64_t joined = input.channels + units, gates = GATES * units;
    const int64_t packed = gs_max(gs_packed_size(joined, gates), gs_packed_size(gates, joined));
    lstm *self = GS_NEW(pool, lstm, 1);
    *self = (lstm){.steps = input.width,
                   .channels = input.channels,
                   .units = units,
                   .joined = joined,
                   .cell_at = joined,
                   .gates_at = joined + units,
                   .record_size = joined + units + gates,
                   .packed_weights = gs_alloc(pool, packed, sizeof(float)),
                   .gate_gradients = gs_alloc(pool, ROWS_PER_PRODUCT * gates, sizeof(float)),
                   .joined_gradient = gs_alloc(pool, ROWS_AT_ONCE * joined, sizeof(float)),
                   .cell_gradient = gs_alloc(pool, ROWS_AT_ONCE * units, sizeof(float))};
    for (int direction = 0; direction < 2; direction++)
        self->records[direction] =
            gs_alloc(pool, microbatch_rows * (input.width + 1) * self->record_size, sizeof(float));
    return self;
}

gs_layer *gs_bidirectional_lstm(const char *name, gs_layer *input, int64_t units) {
    static const gs_layer_kind kind = {forward, backward};
    static const char *const names[2][2] = {{"forward_weights", "forward_bias"},
                                            {"reverse_weights", "reverse_bias"}};
    gs_network *network = input->network;
    const gs_shape shape = {1, input->shape.width, 2 * units};
    gs_layer *layer = gs_layer_add(
        network, (gs_layer){.kind = &kind, .name = name, .inputs = {input}, .shape = shape});
    layer->self = create_workspace(network->pool, input->shape, units, network->microbatch_rows);
    const int64_t width = input->shape.channels + units;
    for (int direction = 0; direction < 2; direction++) {
        gs_layer_add_tensor(layer, (gs_tensor){names[direction][0], width, GATES * units,
                                               .spread = sqrtf(3 / (float)width), .decays = true});
        gs_layer_add_tensor(layer, (gs_tensor){names[direction][1], 1, GATES * units});
    }
    return layer;
}
