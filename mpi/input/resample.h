// Sources with another calendar than the one beneath them. Neither function is collective, and both
// give the same answer on every rank. Each meter's stock is taken anew, and its onset is moved.
#pragma once

#include "data/source.h"
#include "readings/grid.h"

// Keeps the steps that start at `from` or later, and before `until`.
gs_status gs_source_crop(gs_pool *pool, const gs_source *whole, int64_t from, int64_t until,
                         gs_source *part, gs_error *error);

// Sums to a step in seconds, or to GS_MONTHLY, by the rule of gs_whole_step or, for the meters that
// gs_source_review found to be read monthly, by that of gs_sum_bills. Steps start at
// midnight. It refuses a step that is not made of whole steps of the source.
gs_status gs_source_coarsen(gs_pool *pool, const gs_source *fine, int64_t step, gs_source *coarse,
                            gs_error *error);
