// Metrics as a command reports them: on standard output, and in its --json object.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/data/census.h"
#include "mpi/stats/metrics.h"

json_t *gs_metrics_json(const gs_metrics *metrics);

// The mean of `count` parts, such as folds, with the spread between them. Not collective.
void gs_report_metrics(gs_call *call, const gs_metrics *parts, int count);

// AUC of each injected attack against all honest meters, if there are any. `row` gives each scored
// meter's place in `meters`. Collective.
void gs_report_attacks(gs_call *call, const gs_scored *scored, const int64_t *row, int64_t count,
                       const gs_meter *meters);

// One line on the input, and the same counts for --json. Not collective.
void gs_report_census(gs_call *call, const gs_census *census, const gs_columns *calendar);
