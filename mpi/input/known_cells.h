// The rows of long files repeat their meters and times, so each is parsed only the first time that
// its text is seen. Not collective.
#pragma once

#include "mpi/input/meter_files.h"
#include "src/readings/clocks.h"
#include "src/readings/key_map.h"

typedef struct {
    const gs_meter_files *input;
    gs_key_map meters; // from the tag of the ID, label and area to the meter's number
    gs_key_map times;  // from the tag of the date and time of day to a packed time

    gs_meter *new_meters; // numbered from `first_new`; one meter may get several numbers
    int64_t first_new, new_count, new_capacity;

    uint32_t *seen_times;
    int64_t seen_count, seen_capacity;
    gs_clocks *clocks; // their offsets
    gs_text joined;    // a date and a time of day
} gs_known_cells;

gs_known_cells gs_known_cells_create(gs_pool *pool, const gs_meter_files *input);
// Empties the list of new meters. So that memory stays bounded, it may also forget all others and
// start their numbers again.
void gs_known_cells_start_batch(gs_known_cells *known);

// The tags of some rows of the current file.
void gs_tag_rows(const gs_known_cells *known, const gs_cell *cells, int64_t stride, int64_t count,
                 uint64_t *meter_tags, uint64_t *time_tags);

// Numbers the current row's meter, whether or not it is known.
gs_status gs_new_meter(gs_known_cells *known, uint64_t *number, gs_error *error);
// The number of the current row's meter, and its packed time.
gs_status gs_meter_and_time(gs_known_cells *known, uint64_t *number, uint64_t *time,
                            gs_error *error);

// A packed time is the bytes of a reading that follow its value.
static inline void gs_set_reading(gs_reading *reading, uint64_t packed_time, double value) {
    reading->value = value;
    memcpy((char *)reading + offsetof(gs_reading, time), &packed_time, sizeof packed_time);
}

void gs_note_time(gs_known_cells *known, uint32_t time);
// The different times that were read or noted so far, in order.
const uint32_t *gs_seen_times(gs_known_cells *known, int64_t *count);
