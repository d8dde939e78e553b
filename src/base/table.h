// The rows that learners see.
#pragma once

#include "src/base/columns.h"

// One rank's rows. Taken in rank order, the ranks' tables are in the data set's canonical order.
typedef struct {
    int64_t count, width;
    const float *values;       // [count][width]; NaN where missing
    const gs_columns *columns; // of the first columns->steps values; gap bits may follow them
    const uint64_t *key;       // keys the row's random draws
    const uint64_t *group;     // rows of one group are adjacent, and are bagged together
    const float *target;       // 0 or 1 for theft, any number for regression; null when scoring
} gs_table;

// A selection from a table, in order. Oversampled rows repeat.
typedef struct {
    const gs_table *table;
    const int64_t *index;
    int64_t count;
} gs_rows;

static inline const float *gs_row(const gs_rows *rows, int64_t i) {
    return rows->table->values + rows->index[i] * rows->table->width;
}

static inline uint64_t gs_row_key(const gs_rows *rows, int64_t i) {
    return rows->table->key[rows->index[i]];
}

static inline uint64_t gs_row_group(const gs_rows *rows, int64_t i) {
    return rows->table->group[rows->index[i]];
}

static inline float gs_row_target(const gs_rows *rows, int64_t i) {
    return rows->table->target[rows->index[i]];
}

static inline bool gs_is_thief(const gs_rows *rows, int64_t i) {
    return gs_row_target(rows, i) == 1;
}

static inline gs_rows gs_rows_slice(const gs_rows *rows, int64_t first, int64_t count) {
    return (gs_rows){rows->table, rows->index + first, count};
}

static inline gs_rows gs_all_rows(gs_pool *pool, const gs_table *table) {
    int64_t *index = GS_NEW(pool, int64_t, table->count);
    for (int64_t i = 0; i < table->count; i++)
        index[i] = i;
    return (gs_rows){table, index, table->count};
}

// A row of filled readings can remember its gaps in bits after the last step. Each such float holds
// a whole number below 2^24, so the mask costs 4% more memory and not 100%.
enum { GS_GAP_BITS = 24 };

static inline int64_t gs_gap_words(int64_t steps) {
    return (steps + GS_GAP_BITS - 1) / GS_GAP_BITS;
}
