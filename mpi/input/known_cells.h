// The rows of long files repeat their meters, times and kinds, so each is parsed only the first
// time that its text is seen. After that, a hash of the text, its tag, finds it. Not collective.
#pragma once

#include "mpi/csv/csv_runs.h"
#include "mpi/input/row_kinds.h"
#include "src/readings/clocks.h"

// The cells that make each tag of a file's rows.
typedef enum { GS_METER_TAG, GS_TIME_TAG, GS_KIND_TAG, GS_TAGS } gs_tag;

typedef struct {
    uint64_t seed;
    int count;
    int64_t columns[GS_KIND_COLUMNS];
} gs_tag_plan;

typedef struct {
    gs_meter_files *input;
    int64_t planned_file;
    gs_tag_plan plans[GS_TAGS];

    gs_key_map meters; // to the meter's number
    gs_key_map times;  // to a packed time
    gs_key_map kinds;  // to a gs_known_kind
    gs_key_map joined; // from a form and a kind's terms to the form of both

    gs_meter *new_meters; // numbered from `first_new`; one meter may get several numbers
    int64_t first_new, new_count, new_capacity;

    int64_t *marks; // see gs_time_mark
    int64_t mark_count, mark_capacity;
    gs_clocks *clocks;
} gs_known_cells;

// A verdict, and above it 0 for the file's own terms, or else one more than the position of a form.
typedef uint64_t gs_known_kind;

static inline gs_row_verdict gs_verdict_of(gs_known_kind kind) {
    return (gs_row_verdict)(kind & 3);
}

// A packed time is the bytes of a reading that follow its value, or this if there is no such time.
#define GS_IMPOSSIBLE_TIME UINT64_MAX

static inline void gs_set_reading(gs_reading *reading, uint64_t packed_time, double value) {
    reading->value = value;
    memcpy((char *)reading + offsetof(gs_reading, time), &packed_time, sizeof packed_time);
}

gs_known_cells gs_known_cells_create(gs_pool *pool, gs_meter_files *input);
// Empties the list of new meters. So that memory stays bounded, it may also forget all others and
// start their numbers again.
void gs_known_cells_start_batch(gs_known_cells *known);

// One kind of tag, for some rows of the current file.
void gs_tag_rows(gs_known_cells *known, gs_tag tag, const gs_csv_run *rows, uint64_t *tags);

// Of the current row.
gs_status gs_known_row_kind(gs_known_cells *known, gs_known_kind *kind, gs_error *error);
gs_status gs_known_row_meter(gs_known_cells *known, uint64_t *number, gs_error *error);
gs_status gs_known_row_time(gs_known_cells *known, uint64_t *time, gs_error *error);
// Numbers the current row's meter without looking it up, for files in which few repeat.
gs_status gs_new_row_meter(gs_known_cells *known, uint64_t *number, gs_error *error);
// The number of a meter that is named elsewhere than in the row.
uint64_t gs_known_meter(gs_known_cells *known, const gs_meter *meter);

gs_known_kind gs_kind_with_terms(gs_known_cells *known, const gs_form *terms);
uint32_t gs_join_form_and_kind(gs_known_cells *known, uint32_t form, gs_known_kind kind);

// The form of a reading in a row of some kind.
static inline uint32_t gs_form_of_kind(gs_known_cells *known, uint32_t form, gs_known_kind kind) {
    return kind >> 2 ? gs_join_form_and_kind(known, form, kind) : form;
}

void gs_note_times(gs_known_cells *known, const gs_reading *readings, int64_t count);
// The same for the readings of a row, unless those of a row with this tag were noted before.
void gs_note_times_once(gs_known_cells *known, uint64_t tag, const gs_reading *readings,
                        int64_t count);
// The different marks of the times that were read or noted so far, in order.
const int64_t *gs_seen_marks(gs_known_cells *known, int64_t *count);
