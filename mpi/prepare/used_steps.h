// Which steps count: not weekends if so chosen, nor holidays, nor dates that most meters lack.
#pragma once

#include "mpi/data/source.h"
#include "src/features/cleaner.h"
#include "src/options/options.h"

// Collective. Records the holidays and the steps that too many meters lack.
gs_status gs_used_steps_fit(gs_job *job, const gs_options *options, const gs_source *readings,
                            gs_state *recipe);

// Collective. For the period of `readings`, with any further --holidays. Steps that were lacking in
// the learned period are ignored by their date, or with `by_column` by their position.
gs_status gs_used_steps_open(gs_job *job, gs_pool *pool, const gs_options *options,
                             const gs_state *recipe, const gs_columns *learned, bool by_column,
                             const gs_source *readings, gs_used_steps *used);
