// Holds readings by meter, most in 8 bytes each, until all have come and their calendar is known.
#pragma once

#include "base/meter.h"
#include "readings/grid.h"

typedef struct {
    uint64_t key; // the meter's
    gs_reading reading;
} gs_keyed_reading;

typedef struct {
    gs_meter *meters; // in order of arrival
    int64_t count, readings;

    gs_pool *pool;
    bool exact;
    int64_t meter_capacity;
    struct gs_shelf_slot *slots; // a hash table
    int64_t slot_count;
    struct gs_shelf_box *spare_boxes;
    int64_t spare_count;
} gs_shelf;

// Unless the shelf is `exact`, it rounds values to floats.
gs_shelf *gs_shelf_create(gs_pool *pool, bool exact);
// A meter that comes again is a thief if it ever was one, whatever the order.
void gs_shelf_add_meter(gs_shelf *shelf, const gs_meter *meter);
// Their meters must have been added.
void gs_shelf_add_readings(gs_shelf *shelf, const gs_keyed_reading *readings, int64_t count);

// The most readings that one meter has.
int64_t gs_shelf_longest(const gs_shelf *shelf);
// Copies the readings of `meters[position]`, and returns their number.
int64_t gs_shelf_copy(const gs_shelf *shelf, int64_t position, gs_reading *readings);
