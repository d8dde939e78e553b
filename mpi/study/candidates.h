// The candidates of a grid search. Not collective.
#pragma once

#include "mpi/model/preset.h"

typedef struct {
    const char *settings; // its point on the grid: "leaves=15 learning-rate=0.1"
    gs_setup setup;       // split into the search's folds
} gs_candidate;

typedef struct {
    gs_candidate *items;
    int count;
    double holdout; // the share of the meters that the search never sees
} gs_candidates;

// Every combination of the axes, each "option=A,B,C"; the last axis varies fastest.
gs_status gs_candidates_plan(gs_pool *pool, const gs_options *base, const gs_settings *typed,
                             const gs_list *axis_texts, gs_candidates *candidates, gs_error *error);
