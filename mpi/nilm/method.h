// The methods of load disaggregation. Each is a network, or a stage that regresses a window's
// midpoint; a new one is a row in method.c.
#pragma once

#include "mpi/nilm/draws.h"
#include "mpi/nilm/usage.h"
#include "mpi/train/stage.h"
#include "src/nilm/decode.h"
#include "src/nilm/networks.h"
#include "src/nilm/wanted.h"

typedef struct {
    const char *name;
    gs_architecture *architecture; // null for a stage
    const gs_stage *stage;
    int64_t window;  // its usual length; 0 to follow the appliance's activations
    int64_t windows; // its usual budget
    double rate;     // of a network
    // Most of a window is off, so much absolute error would hold an ungated sequence at zero.
    double absolute_weight;
    bool midpoint;
    bool wide; // has so many weights that large micro-batches pay
} gs_nilm_method;

// Not collective. Finds the options' method, and gives a value to those of its options that do not
// depend on the data...
gs_status gs_nilm_method_choose(gs_options *options, const gs_nilm_method **method,
                                gs_error *error);
// ...and then to the rest, given the coding's targets and the usage of each.
gs_status gs_nilm_method_size(const gs_nilm_method *method, const gs_usage_statistics *usage,
                              const gs_coding *coding, gs_nilm_options *nilm, gs_error *error);
// Not collective. Whether an option of a model affects what the method learns.
bool gs_nilm_method_uses(const gs_nilm_method *method, const char *option);
// Not collective. Files of format version 1 do not record three options. Where those are unset,
// this gives them the values that such files were made with.
void gs_nilm_default_to_first_format(gs_nilm_options *nilm);
// Not collective. The seconds of --step; 0 if it is not given.
gs_status gs_nilm_step(const gs_nilm_options *nilm, int64_t *step, gs_error *error);

// What the two kinds of method need for training.
typedef struct {
    const gs_nilm_method *method;
    const gs_options *options;
    const gs_coding *coding;
    const gs_draws *train, *validation; // the second may be null
} gs_nilm_training;

// These follow `fit` and `open` of mpi/train/stage.h.
gs_status gs_fit_window_network(gs_job *job, const gs_nilm_training *training, gs_state *learned);
gs_status gs_open_window_network(gs_pool *pool, const gs_nilm_training *training,
                                 const gs_state *learned, gs_estimator *estimator, gs_error *error);
gs_status gs_fit_window_stage(gs_job *job, const gs_nilm_training *training, gs_state *learned);
gs_status gs_open_window_stage(gs_pool *pool, const gs_nilm_training *training,
                               const gs_state *learned, gs_estimator *estimator, gs_error *error);

extern const gs_stage gs_knn_stage, gs_svr_stage;

// Collective. Saves the rows of all ranks, in their order, as one array of a model.
void gs_gather_rows(gs_comm *comm, const gs_rows *rows, gs_state *model, const char *name);
