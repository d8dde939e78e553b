// Fits several folds at once, each on a team of the ranks.
//
// Ranks that share one fit exchange messages at every split of every tree, and wait for each other.
// While the rows are few enough, it is faster to give each team a copy of them and a fold of its
// own. The models are the same, since no result depends on the number of ranks.
#pragma once

#include "mpi/model/chain.h"

// Collective. How many of the `folds` that are left to fit at once; 1 for all ranks on one.
int gs_count_teams(gs_job *job, const gs_method *method, const gs_table *table, int folds);

// Collective. The trainings share one table. Every rank gets all the models, which must be empty.
gs_status gs_fit_side_by_side(gs_job *job, const gs_method *method, const gs_training *trainings,
                              gs_state *const *models, int teams);
