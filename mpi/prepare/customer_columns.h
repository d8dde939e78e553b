// Adds the columns of --customers to rows of features. Both functions are collective.
#pragma once

#include "mpi/prepare/population.h"

// Records the columns in the recipe. Given a population, it also learns how much use each number
// and category brings, which makes a meter's peers.
gs_status gs_customer_columns_fit(gs_job *job, const gs_options *options,
                                  const gs_population_pass *population, gs_state *recipe);
// A category comes as a code, which the stage of mpi/train/categories.c turns into a number.
gs_status gs_customer_columns_join(gs_job *job, gs_pool *pool, const gs_options *options,
                                   const gs_state *recipe, gs_source *rows);
