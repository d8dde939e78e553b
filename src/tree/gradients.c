#include "src/tree/gradients.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/vector_math.h"

#include <math.h>

enum { BLOCK_ROWS = 512, SIZE_CLASS_SHIFT = 19 };
enum { GROUP_DRAW, ROW_DRAW, ROUNDING_DRAW };

static const float LEAST_FLOOR_CHANCE = 1 / 64.0f;
static const float BOUND_STEPS = 0x1p20f;
// Half of what a pair can hold. The other half is for rounding up.
static const double PAIR_ROOM = 0x1p30;

gs_scored_rows gs_score_rows(gs_pool *pool, const gs_rows *rows) {
    float *targets = GS_NEW(pool, float, rows->count);
    uint32_t *keys = GS_NEW(pool, uint32_t, rows->count);
    uint32_t *groups = GS_NEW(pool, uint32_t, rows->count);
    for (int64_t i = 0; i < rows->count; i++) {
        targets[i] = gs_row_target(rows, i);
        keys[i] = (uint32_t)gs_draw(0, gs_row_key(rows, i));
        groups[i] = (uint32_t)gs_draw(0, gs_row_group(rows, i));
    }
    return (gs_scored_rows){.count = rows->count,
                            .scores = GS_NEW(pool, float, rows->count),
                            .targets = targets,
                            .keys = keys,
                            .groups = groups};
}

// Like gs_draw, but in 32 bits, whose multiplications vectorise. The constants are MurmurHash3's.
GS_INLINE uint32_t draw_bits(uint32_t stream, uint32_t key) {
    uint32_t bits = stream + key;
    bits = (bits ^ (bits >> 16)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16);
}

GS_INLINE float draw_uniform(uint32_t stream, uint32_t key) {
    return (float)(int32_t)(draw_bits(stream, key) >> 8) * 0x1p-24f;
}

typedef struct {
    int64_t first, count;
    float gradient[BLOCK_ROWS], hessian[BLOCK_ROWS];
    uint32_t weight[BLOCK_ROWS]; // 0 if the row is left out
} row_block;

static void derive_block(const gs_loss *loss, const gs_scored_rows *rows, int64_t first,
                         row_block *block) {
    block->first = first;
    block->count = gs_min(BLOCK_ROWS, rows->count - first);
    gs_loss_derive(loss, rows->scores + first, rows->targets + first, block->count, block->gradient,
                   block->hessian);
}

GS_VECTORISED static void sample_block(const gs_scored_rows *rows, gs_sampling sampling,
                                       row_block *restrict block) {
    const uint32_t group_stream = (uint32_t)gs_draw(sampling.stream, GROUP_DRAW);
    const uint32_t row_stream = (uint32_t)gs_draw(sampling.stream, ROW_DRAW);
    const uint32_t *keys = rows->keys + block->first, *groups = rows->groups + block->first;
    const float per_size = sampling.floor > 0 ? 1 / sampling.floor : 0;
    const float least_chance = sampling.floor > 0 ? LEAST_FLOOR_CHANCE : 1;
    for (int64_t i = 0; i < block->count; i++) {
        const float size = fabsf(block->gradient[i]);
        float chance = size * per_size;
        chance = chance < least_chance ? least_chance : chance;
        chance = chance > 1 ? 1 : chance;
        chance *= size < sampling.large ? sampling.small_chance : 1;
        const bool drawn = (draw_uniform(row_stream, keys[i]) < chance) &
                           (draw_uniform(group_stream, groups[i]) < sampling.group_share);
        const float weight = drawn ? 1 / chance : 0;
        block->gradient[i] *= weight;
        block->hessian[i] *= weight;
        block->weight[i] = (uint32_t)(int32_t)(weight * GS_ROW_PARTS + 0.5f);
    }
}

GS_VECTORISED static void add_to_bounds(const row_block *block, float gradient_size,
                                        gs_gradient_bounds *bounds) {
    int64_t gradient = block->count, hessian = block->count; // makes up for rounding down
    const float steps = BOUND_STEPS / gradient_size;
    for (int64_t i = 0; i < block->count; i++) {
        gradient += (int64_t)(fabsf(block->gradient[i]) * steps);
        hessian += (int64_t)(block->hessian[i] * BOUND_STEPS);
    }
    bounds->gradient += gradient;
    bounds->hessian += hessian;
}

int64_t gs_draw_entries(const gs_loss *loss, const gs_scored_rows *rows,
                        const gs_sampling *sampling, gs_entry *entries,
                        gs_gradient_bounds *bounds) {
    _Alignas(64) row_block block;
    int64_t drawn = 0;
    *bounds = (gs_gradient_bounds){0};
    for (int64_t first = 0; first < rows->count; first += BLOCK_ROWS) {
        derive_block(loss, rows, first, &block);
        sample_block(rows, *sampling, &block);
        add_to_bounds(&block, loss->gradient_size, bounds);
        for (int64_t i = 0; i < block.count; i++) {
            entries[drawn] = (gs_entry){.drawn = {block.gradient[i], block.hessian[i]},
                                        .row = (uint32_t)(first + i),
                                        .weight = block.weight[i]};
            drawn += block.weight[i] != 0;
        }
    }
    return drawn;
}

GS_VECTORISED static void quantise(const uint32_t *keys, uint32_t stream, gs_gradient_scale scale,
                                   gs_entry *restrict entries, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        // The offset makes the conversion round down, whatever the sign.
        const double dither = draw_uniform(stream, keys[entries[i].row]);
        const double raised = entries[i].drawn.gradient * scale.gradient + dither + 2 * PAIR_ROOM;
        const int64_t gradient = (int64_t)raised - (int64_t)(2 * PAIR_ROOM);
        const int64_t hessian = (int64_t)(entries[i].drawn.hessian * scale.hessian + dither);
        entries[i].pair = gradient * ((int64_t)1 << 32) + hessian;
    }
}

gs_gradient_scale gs_quantise_entries(const gs_loss *loss, const gs_scored_rows *rows,
                                      uint64_t stream, gs_gradient_bounds bounds, gs_entry *entries,
                                      int64_t count) {
    const gs_gradient_scale scale = {PAIR_ROOM * BOUND_STEPS / loss->gradient_size /
                                         (double)bounds.gradient,
                                     PAIR_ROOM * BOUND_STEPS / (double)bounds.hessian};
    quantise(rows->keys, (uint32_t)gs_draw(stream, ROUNDING_DRAW), scale, entries, count);
    return scale;
}

void gs_count_sizes(const gs_loss *loss, const gs_scored_rows *rows, int64_t *counts) {
    _Alignas(64) row_block block;
    for (int64_t first = 0; first < rows->count; first += BLOCK_ROWS) {
        derive_block(loss, rows, first, &block);
        for (int64_t i = 0; i < block.count; i++)
            counts[gs_float_bits(fabsf(block.gradient[i])) >> SIZE_CLASS_SHIFT]++;
    }
}

void gs_choose_goss(const int64_t *counts, double top, double rest, gs_sampling *sampling) {
    double total = 0, kept = 0;
    for (int size = 0; size < GS_SIZE_CLASSES; size++)
        total += (double)counts[size];
    uint32_t first_kept = GS_SIZE_CLASSES;
    while (first_kept > 0 && kept + (double)counts[first_kept - 1] <= top * total)
        kept += (double)counts[--first_kept];
    sampling->large = gs_bits_float(first_kept << SIZE_CLASS_SHIFT);
    sampling->small_chance = (float)fmin(1, ((top + rest) * total - kept) / fmax(total - kept, 1));
}
