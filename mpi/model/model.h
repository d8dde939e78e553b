// A theft model: everything that scoring needs. docs/file-formats.md gives the layout.
#pragma once

#include "mpi/model/chain.h"
#include "mpi/model/known_meters.h"
#include "mpi/model/trial.h"
#include "mpi/stats/calibration.h"

typedef struct {
    const char *path;
    const gs_state *state, *recipe;
    gs_setup setup;     // the model's own options, over the caller's for input and output
    gs_columns columns; // of the prepared rows
    int count;          // of models: K with folds, else 1
    gs_chain *chains;
    gs_calibration *calibrations;
    double threshold; // the mean of theirs
    gs_known_meters known;
    uint64_t checksum;
} gs_model;

// Not collective. Completes a tree whose group "folds" a trial has filled. Returns the checksum of
// the learned parameters.
uint64_t gs_model_complete(const gs_setup *setup, const gs_split *split, const gs_trial *trial,
                           gs_state *state);
// Collective. Checks every part, since the tree may come from a damaged or foreign file. It must
// outlive the model. `path` names it in messages.
gs_status gs_model_open(gs_job *job, gs_pool *pool, const gs_options *options, const char *path,
                        const gs_state *state, gs_model **opened);

// Not collective. The group of model `number` that holds a slot, such as "classifier".
const gs_state *gs_model_slot(const gs_model *model, int number, const char *slot);
