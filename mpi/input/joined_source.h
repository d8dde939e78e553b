// Sources of different periods, as one that has a row for each meter and covers them all.
#pragma once

#include "mpi/data/source.h"
#include "src/options/input.h"
#include "src/readings/repairs.h"

// Not collective. The calendar that covers all the parts, at the longest of their steps.
gs_status gs_joint_calendar(const gs_source *parts, int count, gs_columns *calendar,
                            gs_error *error);

// Collective. Reads the parts, which must have dates, after summing them to that step. Where they
// overlap, --repeats decides, and a later part is a later row. `repairs` must outlive the source.
gs_status gs_sources_join(gs_job *job, gs_pool *pool, const gs_input_options *options,
                          const gs_source *parts, int count, const char *name, gs_repairs *repairs,
                          gs_source *joined);
