// Which hypotheses are true, and how probably.
#pragma once

#include "src/balance/hypotheses.h"

// How many terms a fit needs room for, beyond the fixed ones.
int32_t gs_selection_room(const gs_books *books);

// No model of the noise is exact, and a wrong one makes innocent meters match the loss better than
// chance should. Most meters are innocent, so the spread of their scores shows by how much, and all
// evidence is then divided by that. Geneticists call this genomic control.
void gs_measure_inflation(gs_hypotheses *all);

// Adds, drops and exchanges hypotheses while that makes the fit more probable. The terms that stand
// for them have their numbers as tags. Returns whether the fit has other columns now.
bool gs_select_greedily(const gs_hypotheses *all);

typedef struct {
    double *probability, *coefficient; // of each hypothesis; the second given that it is true
    double *none;                      // of each owner: that none of its hypotheses is true
    double fixed_mean[GS_MOST_FIXED_TERMS], fixed_variance[GS_MOST_FIXED_TERMS];
} gs_posterior;

// Averages over the sets of hypotheses that fit, starting from the fit as it is. With no sweeps,
// each owner is judged with the others' terms left as they are.
gs_posterior gs_sample_posterior(gs_pool *pool, const gs_hypotheses *all, uint64_t key, int sweeps);
