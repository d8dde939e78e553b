// Whether scored meters are distributed as the training meters were, feature by feature.
#pragma once

#include "mpi/model/model.h"

enum { GS_NAMED_SHIFTS = 3 };

typedef struct {
    int64_t features; // that were compared; 0 if the model holds no record
    int64_t shifted;
    bool drifted;
    int64_t most_shifted[GS_NAMED_SHIFTS]; // columns; as many as have shifted
} gs_drift;

// Collective. Adds the group "distribution" to a model: tenths of each feature, and their counts.
void gs_drift_record(gs_comm *comm, const gs_split *split, gs_state *model);

typedef struct gs_drift_watch gs_drift_watch;

// Not collective, and the same on all ranks. Makes `rows` count what passes through it.
gs_status gs_drift_watch_begin(gs_pool *pool, const gs_model *model, gs_source *rows,
                               gs_drift_watch **begun, gs_error *error);
// Collective, after one pass over the rows.
gs_drift gs_drift_watch_finish(gs_comm *comm, gs_drift_watch *watch);

// Not collective. Null unless the data have drifted.
const char *gs_drift_warning(gs_pool *pool, const gs_drift *drift, const gs_columns *columns);
