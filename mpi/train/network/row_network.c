#include "mpi/train/network/row_network.h"

#include "src/base/numeric.h"
#include "src/nn/layers.h"
#include "src/nn/weights.h"

#include <math.h>

// Dense layers are fastest on large micro-batches, but a convolution's outputs should stay in L2.
enum { DENSE_MICROBATCH = 128, LEAST_MICROBATCH = 16, MASKED_CELLS_PER_MICROBATCH = 4096 };

gs_row_network *gs_row_network_create(gs_pool *pool, const gs_scaler *scaler,
                                      const gs_shape *masked) {
    const int64_t rows =
        masked ? gs_clamp(MASKED_CELLS_PER_MICROBATCH / (masked->height * masked->width),
                          LEAST_MICROBATCH, DENSE_MICROBATCH)
               : DENSE_MICROBATCH;
    gs_row_network *self = GS_NEW(pool, gs_row_network, 1);
    self->network = gs_network_create(pool, rows);
    self->scaler = *scaler;
    self->result = self->input = gs_input(self->network, masked ? *masked : gs_flat(scaler->steps));
    self->scaled = GS_NEW(pool, float, scaler->steps);
    return self;
}

gs_layer *gs_row_network_add_head(gs_row_network *self, gs_layer *features) {
    self->target = gs_input(self->network, gs_flat(1));
    return gs_dense("head", features, 1, GS_LINEAR);
}

GS_VECTORISED static void pair_with_mask(const float *row, int64_t steps, bool has_gap_bits,
                                         const float *scaled, float *restrict pairs) {
    for (int64_t first = 0; first < steps; first += GS_GAP_BITS) {
        const int32_t gaps = has_gap_bits ? (int32_t)row[steps + first / GS_GAP_BITS] : 0;
        const int count = (int)gs_min(GS_GAP_BITS, steps - first);
        for (int bit = 0; bit < count; bit++) {
            pairs[2 * (first + bit)] = scaled[first + bit];
            pairs[2 * (first + bit) + 1] = (float)((gaps >> bit & 1) | !!isnan(row[first + bit]));
        }
    }
}

void gs_row_network_load(gs_row_network *self, const float *row, int64_t width, uint64_t key,
                         float target) {
    gs_microbatch *microbatch = &self->network->microbatch;
    const int64_t steps = self->scaler.steps, size = self->input->size, place = microbatch->rows++;
    float *input = self->input->output + place * size;
    microbatch->keys[place] = key;
    if (self->target)
        self->target->output[place] = target;
    gs_scale_and_fill_row(&self->scaler, row, size == steps ? input : self->scaled);
    if (size == steps)
        return;
    pair_with_mask(row, steps, width >= steps + gs_gap_words(steps), self->scaled, input);
    for (int64_t i = 2 * steps; i < size; i += 2)
        input[i] = self->scaler.scales[0].mean, input[i + 1] = 1;
}

static void apply(void *mapper, const gs_rows *rows, float *out) {
    gs_row_network *self = mapper;
    gs_network *network = self->network;
    const int64_t size = self->result->size;
    for (int64_t first = 0; first < rows->count; first += network->microbatch_rows) {
        network->microbatch.rows = 0;
        for (int64_t i = first; i < gs_min(rows->count, first + network->microbatch_rows); i++)
            gs_row_network_load(self, gs_row(rows, i), rows->table->width, 0, 0);
        gs_network_forward(network, self->result);
        for (int64_t i = 0; i < network->microbatch.rows * size; i++)
            out[first * size + i] = self->result->output[i];
    }
}

gs_status gs_row_network_open(gs_row_network *self, const gs_state *model, const char *prefix,
                              gs_mapper *mapper, gs_error *error) {
    GS_TRY(gs_weights_load(self->network, gs_state_find(model, "weights"), error));
    *mapper = (gs_mapper){gs_score_column(), self, apply};
    if (!prefix)
        return GS_OK;
    gs_pool *pool = self->network->pool;
    const char **names = GS_NEW(pool, const char *, self->result->size);
    for (int i = 0; i < self->result->size; i++)
        names[i] = gs_format(pool, "%s_%d", prefix, i + 1);
    mapper->columns = (gs_columns){GS_NAMED_COLUMNS, self->result->size, .names = names};
    return GS_OK;
}

void gs_sizes_save(gs_state *model, const char *name, const gs_sizes *sizes) {
    gs_state_put(model, name, GS_I64, sizes->count, 1, sizes->items);
}

gs_status gs_sizes_load(const gs_state *model, const char *name, gs_sizes *sizes, gs_error *error) {
    const gs_state *saved;
    GS_TRY(gs_state_get(model, name, GS_I64, GS_ANY, 1, &saved, error));
    for (sizes->count = 0; sizes->count < saved->rows; sizes->count++) {
        const int64_t size = ((const int64_t *)saved->data)[sizes->count];
        if (sizes->count == GS_MOST_ITEMS || size < 1 || size > GS_MOST_UNITS)
            return GS_FAIL(error, "the part '%s' is out of range", name);
        sizes->items[sizes->count] = size;
    }
    return GS_OK;
}
