// A meter that a source repeats exactly counts once, and any other repeat is refused.
#pragma once

#include "mpi/data/source.h"

// Not collective. For two rows with one ID.
gs_status gs_check_repeat(const gs_source *source, const gs_meter *first, const gs_meter *again,
                          gs_error *error);
// Takes the counts over all ranks. It also refuses a source without meters.
gs_status gs_report_repeats(gs_job *job, const gs_source *source, int64_t rows, int64_t meters);
