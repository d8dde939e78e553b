// Rows that are added one at a time, for a filter that gives other rows than it gets. Not
// collective.
#pragma once

#include "mpi/data/dataset.h"

typedef struct {
    gs_pool *pool;
    gs_dataset data; // in the order in which they were added
    int64_t meter_capacity, value_capacity;
} gs_row_buffer;

gs_row_buffer gs_row_buffer_create(gs_pool *pool, const gs_columns *calendar);
// Returns room for the row's values, which lasts until the next call.
float *gs_row_buffer_add(gs_row_buffer *buffer, const gs_meter *meter);
// Points the block at the rows, and starts again from none. They last until one is added.
void gs_row_buffer_hand_over(gs_row_buffer *buffer, gs_block *block);
