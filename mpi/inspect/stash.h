// Rows set aside while a source streams by, and which meters to set aside. Not collective.
#pragma once

#include "mpi/data/dataset.h"

typedef struct {
    gs_pool *pool;
    gs_dataset data; // in the order of arrival
    int64_t meter_capacity, value_capacity;
} gs_stash;

gs_stash gs_stash_create(gs_pool *pool, const gs_columns *calendar);
// Returns room for the meter's row.
float *gs_stash_add(gs_stash *stash, const gs_meter *meter);

// Draws about a thousand of `meters`. One that is drawn is also drawn for any smaller count.
bool gs_is_sampled(const gs_meter *meter, int64_t meters);
void gs_sort_keys(uint64_t *keys, int64_t count);
bool gs_is_among(const gs_meter *meter, const uint64_t *sorted_keys, int64_t count);
