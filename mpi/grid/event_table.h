// The rows of --events and of --alarms, which have the same columns.
#pragma once

#include "mpi/job/job.h"
#include "src/base/columns.h"
#include "src/options/options.h"
#include "src/text/cell.h"

typedef struct {
    uint64_t key; // the meter's
    int64_t time;
    gs_cell type; // empty if there is none; it lasts until the visitor returns
} gs_event_row;

typedef void (*gs_event_visitor)(void *self, const gs_event_row *row);

// Collective. Visits this rank's share of --events or, with `alarms`, of those --alarms that
// --alarm-types names. Refuses a table of another period, unless --from or --to cut the period.
gs_status gs_event_table_read(gs_job *job, const gs_options *options, bool alarms,
                              const gs_columns *period, gs_event_visitor visit, void *self);
