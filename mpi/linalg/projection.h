// What PCA and ICA share: a row is scaled, centred, and multiplied by a matrix.
#pragma once

#include "mpi/train/stage.h"
#include "src/features/scaler.h"

// The arrays belong to the model.
typedef struct {
    gs_scaler scaler;
    int64_t inputs, outputs;
    float *mean;       // [inputs], after scaling
    float *components; // [outputs][inputs]
} gs_projection;

// Not collective. Projections need no labels, so they learn from the unlabelled rows too.
gs_rows gs_projection_rows(gs_pool *pool, const gs_training *training);

// Collective. Fits the scaler and the principal components, and saves them with their "variance".
// A direction in which the rows do not vary gets a component of zeros and a variance of zero.
gs_status gs_principal_components(gs_job *job, gs_pool *pool, const gs_training *training,
                                  gs_state *model, gs_projection *projection);

// Not collective. Fills `out[rows->count][outputs]`.
void gs_project(const gs_projection *projection, const gs_rows *rows, float *out);

// Not collective. A stage's `open`, with outputs named `prefix` and a number.
gs_status gs_projection_open(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                             const char *prefix, gs_mapper *mapper, gs_error *error);

// The `memory` of a stage.
void gs_projection_memory(const gs_stage_options *options, gs_memory_estimate *estimate);
