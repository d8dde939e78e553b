// From a training set to a complete model. Whatever writes a theft model goes through here.
#pragma once

#include "mpi/model/checkpoint.h"
#include "mpi/model/gap_check.h"
#include "mpi/model/trial.h"

typedef struct {
    const gs_setup *setup;
    gs_split split;
    gs_trial trial;
    gs_gap_finding gaps;
    const gs_state *model;
    uint64_t checksum;
} gs_fit;

// Collective. Splits the meters, checks for leaks, trains, calibrates and measures. `model` is
// empty, or holds what an interrupted call left.
gs_status gs_fit_model(gs_job *job, gs_pool *pool, const gs_setup *setup,
                       const gs_training_set *set, gs_state *model, gs_fit *fit);

// Collective. Begins --checkpoint for a command that trains on this set with these options.
// `own_options` holds a text for each further option that decides the result, and may be null.
gs_status gs_training_checkpoint_begin(gs_job *job, gs_pool *pool, const char *command,
                                       const gs_options *options, const gs_state *own_options,
                                       const gs_training_set *set, gs_checkpoint **checkpoint);
