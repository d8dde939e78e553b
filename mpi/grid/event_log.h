// Alarms and inspections, day by day, as the indicators use them. They are spread over the ranks by
// meter. All collective.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/data/source.h"
#include "src/features/indicators.h"
#include "src/options/options.h"

// Something that happened to a meter on a day: an alarm, or an inspection.
typedef struct {
    gs_directory events;
    int64_t days;
    bool counted; // a day's mark is the number of its events, rather than their highest mark
} gs_event_log;

enum { GS_MARKED_HONEST = 1, GS_MARKED_THIEF };

gs_status gs_alarms_read(gs_job *job, gs_pool *pool, const gs_options *options, const gs_days *days,
                         gs_event_log *log);
// The dated labels of --labels. One on an ignored day counts for the next day that is not.
gs_status gs_inspections_read(gs_job *job, gs_pool *pool, const gs_options *options,
                              const gs_days *days, gs_event_log *log);
// Whether there are --labels, and each of them has a date.
gs_status gs_labels_are_dated(gs_job *job, const gs_options *options, bool *dated);

// [block->count][log->days], with 0 where nothing happened.
uint8_t *gs_event_marks(gs_pool *pool, gs_comm *comm, const gs_event_log *log,
                        const gs_block *block);
