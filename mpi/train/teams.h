// Fits several models at once, each on a team of the ranks.
//
// Ranks that share one fit exchange messages at every split of every tree, and wait for each other.
// While the rows are few enough, it is faster to give each team a copy of them and a fold of its
// own. The models are the same, since no result depends on the number of ranks.
#pragma once

#include "mpi/train/stage.h"

// Collective. How many teams can each hold a copy of the table, if each rank has `room` bytes to
// spare; at least 1.
int gs_most_teams(gs_comm *comm, const gs_table *table, double room);

typedef struct gs_teams gs_teams;

// Collective. Divides the ranks into `count` teams, and gives each a copy of the table.
gs_teams *gs_teams_form(gs_pool *pool, gs_comm *comm, const gs_table *table, int count);

typedef struct {
    const void *self;
    gs_status (*fit)(gs_job *job, const void *self, const gs_training *training, gs_state *model);
} gs_fitter;

// Collective. Team t fits `trainings[t]`, whose rows are of the teams' table. Every rank gets all
// the models, which must be empty. No checkpoint is written meanwhile.
gs_status gs_teams_fit(gs_job *job, const gs_teams *teams, gs_fitter fitter,
                       const gs_training *trainings, gs_state *const *models);
