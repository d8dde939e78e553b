// Holds readings by meter, most in 9 bytes each, until all have come and their calendar is known.
#pragma once

#include "base/meter.h"
#include "readings/grid.h"

typedef struct gs_shelf gs_shelf;

// Unless the shelf is `exact`, it rounds values to floats, but for those that may be error codes.
gs_shelf *gs_shelf_create(gs_pool *pool, bool exact);
// Returns the meter's position, which counts up from 0. A meter that comes again is a thief if it
// ever was one, whatever the order.
uint32_t gs_shelf_add_meter(gs_shelf *shelf, const gs_meter *meter);
void gs_shelf_add_readings(gs_shelf *shelf, const uint32_t *positions, const gs_reading *readings,
                           int64_t count);

// By position.
const gs_meter *gs_shelf_meters(const gs_shelf *shelf, int64_t *count);
// A meter's readings, in no order, until the next call. Neighbouring positions are the quickest.
const gs_reading *gs_shelf_readings(gs_shelf *shelf, int64_t position, int64_t *count);
// A short cut: puts each of a meter's readings at its step of the one grid, with NaN elsewhere. It
// may decline, and does so for exact readings, offsets, counts, and two readings in one step.
bool gs_shelf_lay_out(gs_shelf *shelf, int64_t position, const gs_calendar *grid, float *row);
