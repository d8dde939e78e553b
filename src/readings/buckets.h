// Holds readings by meter, packed as in packing.h, until all have come and their calendar is known.
#pragma once

#include "src/base/meter.h"
#include "src/base/piles.h"
#include "src/readings/timeline.h"

typedef struct gs_reading_buckets gs_reading_buckets;

gs_reading_buckets *gs_buckets_create(gs_pool *pool, bool registers, gs_spill spill);
// Returns the meter's position, which counts up from 0. A meter that comes again is a thief if it
// ever was one, whatever the order.
uint32_t gs_buckets_add_meter(gs_reading_buckets *buckets, const gs_meter *meter);
void gs_buckets_add_readings(gs_reading_buckets *buckets, const uint32_t *positions,
                             const gs_reading *readings, int64_t count);

// They must be finished before any reading is asked for. Once their file has failed, meters seem to
// have no readings.
gs_piles *gs_buckets_piles(gs_reading_buckets *buckets);

// By position.
const gs_meter *gs_buckets_meters(const gs_reading_buckets *buckets, int64_t *count);
// A meter's readings in the order in which they came, until the next call. Neighbouring positions
// are the quickest.
const gs_reading *gs_buckets_readings(gs_reading_buckets *buckets, int64_t position,
                                      int64_t *count);

// The form of the first reading.
uint32_t gs_buckets_usual_form(const gs_reading_buckets *buckets);
// For the short cut of assembler.h, always with the same finder and number of steps: puts each of a
// meter's readings at its step, with NaN elsewhere. It may decline, and does so for registers,
// for any form but the usual one, and for two readings in one step.
bool gs_buckets_lay_out(gs_reading_buckets *buckets, int64_t position, gs_step_finder finder,
                        int64_t steps, float *row);
