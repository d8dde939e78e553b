// A method's stages, one feeding the next: what one fold of a model holds.
#pragma once

#include "mpi/model/method.h"

typedef struct {
    int count;
    gs_mapper mappers[GS_MOST_STAGES];
} gs_chain;

// Fitted features, kept for trials that differ in their classifier alone.
typedef struct {
    gs_state *state;
    double seconds_saved;
} gs_shared_features;

// Collective. Fits each stage into its slot of `model`, going on from whatever that holds.
// If `shared` is not null, the stages before the classifier are taken from it, or left in it.
gs_status gs_chain_fit(gs_job *job, const gs_method *method, const gs_training *training,
                       gs_state *model, gs_shared_features *shared);
// Removes what only resuming needs.
void gs_chain_seal(gs_state *model);

// The rest is not collective.
gs_status gs_chain_open(gs_pool *pool, const gs_method *method, const gs_state *model,
                        const gs_columns *inputs, gs_chain *chain, gs_error *error);
// What the classifier sees of these rows, as a table of its own.
gs_rows gs_chain_features(gs_pool *pool, const gs_chain *chain, const gs_rows *rows);
void gs_chain_score(const gs_chain *chain, const gs_rows *rows, float *log_odds);
// For a classifier with `weigh`.
void gs_chain_score_parts(const gs_chain *chain, const gs_rows *rows, gs_part_scores *scores);
