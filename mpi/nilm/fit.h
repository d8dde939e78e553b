// From houses' files to a trained and measured model. All collective.
#pragma once

#include "mpi/model/checkpoint.h"
#include "mpi/nilm/figures.h"
#include "mpi/nilm/model.h"

typedef struct {
    const char *const *paths;
    int count;
    const gs_list *tested; // whole houses to test on, in place of the others' last part
} gs_house_paths;

// Loads the houses with the appliances of `options`, and splits their time. Settles --holdout.
gs_status gs_load_training_houses(gs_job *job, gs_pool *pool, gs_house_paths given,
                                  gs_options *options, gs_houses *houses);

typedef struct {
    gs_nilm_model model;
    gs_nilm_scores validation, test;
    double seconds; // of training alone
} gs_nilm_fit;

// `state` is empty, or holds what an interrupted call left. It becomes the complete model.
gs_status gs_nilm_fit_model(gs_job *job, gs_pool *pool, const gs_nilm_plan *plan,
                            const gs_houses *houses, gs_state *state, gs_nilm_fit *fit);

// Call it before planning. A checkpoint of format version 1 goes on with the networks that it began
// with, so this fills in their options. `first_format` says whether there is such a checkpoint.
gs_status gs_nilm_resume_as_begun(gs_job *job, gs_options *options, bool *first_format);
// Begins --checkpoint. `identity` lacks only the options of the model.
gs_status gs_nilm_checkpoint_begin(gs_job *job, gs_pool *pool, gs_options options,
                                   bool first_format, gs_state *identity,
                                   gs_checkpoint **checkpoint);
