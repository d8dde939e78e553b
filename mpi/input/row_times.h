// When the readings of the current row were taken.
#pragma once

#include "mpi/input/meter_files.h"

// Collective. Looks through any column that numbers the parts of the day, and sets
// `input->numbering`.
gs_status gs_find_numbering(gs_job *job, gs_meter_files *input);

typedef struct {
    gs_moment written; // the start, or the only time
    int64_t time;      // -1 if the row names a part that its day does not have
    gs_form form;
} gs_row_time;

// Not collective. For GS_DAYS, it is the time that the row's columns count from.
gs_status gs_read_row_time(const gs_meter_files *input, gs_row_time *found, gs_error *error);

// Not collective. Gives the readings of a row of GS_DAYS their times and forms, and returns their
// number. `values` are the row's.
gs_status gs_place_parts_of_day(gs_meter_files *input, gs_reading day, const double *values,
                                gs_reading *readings, int64_t *count, gs_error *error);
