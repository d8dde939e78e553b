// All meters' inspections and events, spread over the ranks by meter. All collective.
#pragma once

#include "mpi/comm/directory.h"
#include "mpi/comm/named_counts.h"
#include "mpi/job/job.h"
#include "src/features/records.h"
#include "src/options/options.h"

typedef struct {
    gs_directory records;
    int64_t inspections, events; // over all ranks
    // The types of event that have no meaning of their own, each with its count within the period.
    gs_named_counts types;
} gs_record_book;

// Reads the inspections of --labels. Unless `period` is null, it also reads --events and, as events
// of the type "alarm", --alarms, both up to the period's end.
gs_status gs_record_book_read(gs_job *job, gs_pool *pool, const gs_options *options,
                              const gs_columns *period, gs_record_book *book);
// The records of each key.
gs_records *gs_records_of(gs_pool *pool, gs_comm *comm, const gs_record_book *book,
                          const uint64_t *keys, int64_t count);
