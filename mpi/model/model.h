// A theft model: everything that scoring needs. docs/file-formats.md gives the layout.
#pragma once

#include "mpi/model/chain.h"
#include "mpi/model/known_meters.h"
#include "mpi/model/trust.h"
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
    // Which fold did not see a meter. With neither, a meter gets the mean of all folds.
    const gs_fold_rule *rule;
    const gs_known_meters *known;
    gs_trust trust;
    uint64_t checksum;
} gs_model;

// Collective. Completes a tree whose group "folds" a trial has filled. Returns the checksum of
// the learned parameters.
uint64_t gs_model_complete(gs_comm *comm, const gs_setup *setup, const gs_split *split,
                           const gs_trial *trial, gs_state *state);
// Collective. Checks every part, since the tree may come from a damaged or foreign file. It must
// outlive the model. `path` names it in messages.
gs_status gs_model_open(gs_job *job, gs_pool *pool, const gs_options *options, const char *path,
                        const gs_state *state, gs_model **opened);

// Not collective. The group of model `number` that holds a slot, such as "classifier".
const gs_state *gs_model_slot(const gs_model *model, int number, const char *slot);
// Not collective. The number of the fold that did not see a group of this rank's, or else
// GS_SEEN_BY_ALL or GS_UNKNOWN_METER.
int gs_model_fold_for(const gs_model *model, uint64_t group);
// Collective. A copy of a model of format version 1 without its list of meters.
gs_state *gs_model_anonymise(gs_pool *pool, gs_comm *comm, const gs_model *model);
