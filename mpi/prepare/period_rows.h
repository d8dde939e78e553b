// One row a meter, from its readings over the whole period. Both functions are collective.
#pragma once

#include "mpi/prepare/prepare.h"

// The recipe already holds the calendar and the used steps.
gs_status gs_period_rows_fit(gs_job *job, const gs_options *options, gs_extraction extraction,
                             const gs_columns *period, gs_state *recipe);
// `learned` is the recipe's calendar. It sets each meter's `too_sparse`, `left_out`, level and
// cause.
gs_status gs_period_rows_open(gs_job *job, gs_pool *pool, const gs_options *options,
                              gs_extraction extraction, const gs_state *recipe,
                              const gs_columns *learned, const gs_source *readings,
                              gs_source *rows);
