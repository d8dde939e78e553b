// Fits a source's columns to those that a model learned on. Nothing here is collective, and every
// rank comes to the same result.
#pragma once

#include "mpi/data/source.h"

// The features that a recipe, which may be damaged, says that its model learned on.
gs_status gs_load_feature_names(gs_pool *pool, const gs_state *recipe, gs_columns *names,
                                gs_error *error);
// The named columns of `wanted`, in its order.
gs_status gs_align_names(gs_job *job, gs_pool *pool, const gs_columns *wanted,
                         const gs_source *source, gs_source *aligned);

// Refuses readings with another step than `learned` has.
gs_status gs_check_step(gs_job *job, const gs_columns *learned, const gs_source *source);
// For features that suit any period: the latest readings, and no more steps than `learned` has.
gs_status gs_align_length(gs_job *job, gs_pool *pool, const gs_columns *learned,
                          const gs_source *source, gs_source *aligned);

// For methods with a column for each step: as many steps as `learned` has, on the same weekdays and
// hours. The result's calendar gives the dates that were taken.
gs_status gs_align_steps(gs_job *job, gs_pool *pool, const gs_columns *learned,
                         const gs_source *source, gs_source *aligned);
