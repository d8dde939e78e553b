// Looks over each meter's readings as they pass, for what their cells alone do not show.
#pragma once

#include "mpi/data/source.h"
#include "mpi/input/meter_files.h"

typedef struct {
    const gs_meter_files *text; // null for a data set
    bool drops_bills;           // among daily readings, which would take each for a day's use
    bool sums_to_months;        // later on, so that the user needs no advice on bills
    enum { GS_TAKE_REGISTERS, GS_NOTE_REGISTERS, GS_REFUSE_REGISTERS } registers; // if unmarked
    bool expects_registers; // so fewer rises show them
} gs_review;

// Not collective. The source says what it found, or fails, with the last block of its first whole
// pass.
gs_source gs_source_review(gs_pool *pool, const gs_source *source, gs_review review);

// Not collective. The source fails with its last block if some reading was negative and none was
// positive.
gs_source gs_source_check_sign(gs_pool *pool, const gs_source *source);

// Not collective. With the last block of its first whole pass, the source sums this rank's repairs
// over all ranks into `total`, and says them.
gs_source gs_source_report_repairs(gs_pool *pool, const gs_source *source, const gs_repairs *own,
                                   gs_repairs *total);
