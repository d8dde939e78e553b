// From a training set to a complete model. Whatever writes a theft model goes through here.
#pragma once

#include "mpi/model/checkpoint.h"
#include "mpi/model/gap_check.h"
#include "mpi/model/trust.h"

typedef struct {
    const gs_setup *setup;
    gs_split split;
    gs_trial trial;
    gs_gap_finding gaps;
    gs_trust trust;
    const gs_state *model;
    uint64_t checksum;
} gs_fit;

// Collective. Splits the meters, checks for leaks, trains, calibrates and measures. `model` is
// empty, or holds what an interrupted call left.
gs_status gs_fit_model(gs_job *job, gs_pool *pool, const gs_setup *setup,
                       const gs_training_set *set, gs_state *model, gs_fit *fit);

// Collective, before any setup is made. A checkpoint of format version 1 holds work on rows and
// folds as that version made them, so the run goes on with those.
gs_status gs_training_resume_as_begun(gs_job *job, gs_options *options);
// Collective. Begins --checkpoint for a command that trains on this set with these options.
// `own_options` holds a text for each further option that decides the result, and may be null.
gs_status gs_training_checkpoint_begin(gs_job *job, gs_pool *pool, const char *command,
                                       const gs_options *options, const gs_state *own_options,
                                       const gs_training_set *set, gs_checkpoint **checkpoint);
