// Readings that a program holds in memory, as a source.
#pragma once

#include "mpi/data/source.h"
#include "src/options/input.h"

// This rank's share of the meters, which may be none. The arrays are read but never changed.
typedef struct {
    int64_t meters, columns;
    const char *const *ids; // may be null for features
    const float *values;    // [meters][columns]; NaN where missing
    const int8_t *labels;   // may be null
    // The columns are steps in time, written as --from and --step are, or else named features.
    const char *start, *step;
    const char *const *names;
    const float *weights; // may be null
    bool stay_in_order;   // rows without IDs are left unnamed, and on their rank
} gs_meter_arrays;

// Collective. Refuses ranks whose columns differ. The arrays must outlive the source.
gs_status gs_array_source_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                               const gs_meter_arrays *arrays, gs_source *source);
