// Several methods on several appliances, each on the same split of the same houses.
#pragma once

#include "mpi/nilm/fit.h"

// Its members are all doubles, since a checkpoint keeps it as one row of an array.
typedef struct {
    double figures[GS_NILM_FIGURES], of_zero[GS_NILM_FIGURES], seconds;
} gs_nilm_outcome;

typedef struct {
    gs_house_paths houses;
    gs_list methods, appliances; // a method is NAME, with any number of :OPTION=VALUE
    gs_options shared;
    gs_options options[GS_MOST_ITEMS]; // of each method
    const gs_nilm_method *chosen[GS_MOST_ITEMS];
    gs_nilm_outcome outcomes[GS_MOST_ITEMS][GS_MOST_ITEMS]; // [appliance][method]
} gs_nilm_comparison;

// Both are collective. Given the first four members, finds each method's options. It also reads the
// later appliances, so that a mistake there does not end the run after hours of training.
gs_status gs_nilm_comparison_plan(gs_job *job, gs_pool *pool, gs_nilm_comparison *comparison);
// Fills the outcomes. `work` is empty, or holds what an interrupted call left.
gs_status gs_nilm_comparison_run(gs_job *job, gs_nilm_comparison *comparison, gs_state *work);
