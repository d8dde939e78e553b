// Holds readings by meter, most in 9 bytes each, until all have come and their calendar is known.
#pragma once

#include "src/base/meter.h"
#include "src/readings/steps.h"

typedef struct gs_reading_buckets gs_reading_buckets;

// Unless the shelf is `exact`, it rounds values to floats, but for those that may be error codes.
gs_reading_buckets *gs_buckets_create(gs_pool *pool, bool exact);
// Returns the meter's position, which counts up from 0. A meter that comes again is a thief if it
// ever was one, whatever the order.
uint32_t gs_buckets_add_meter(gs_reading_buckets *shelf, const gs_meter *meter);
void gs_buckets_add_readings(gs_reading_buckets *shelf, const uint32_t *positions,
                             const gs_reading *readings, int64_t count);

// By position.
const gs_meter *gs_buckets_meters(const gs_reading_buckets *shelf, int64_t *count);
// A meter's readings, in no order, until the next call. Neighbouring positions are the quickest.
const gs_reading *gs_buckets_readings(gs_reading_buckets *shelf, int64_t position, int64_t *count);
// A short cut: puts each of a meter's readings at its step of the one grid, with NaN elsewhere. It
// may decline, and does so for exact readings, offsets, counts, and two readings in one step.
bool gs_buckets_lay_out(gs_reading_buckets *shelf, int64_t position, const gs_columns *grid,
                        float *row);
