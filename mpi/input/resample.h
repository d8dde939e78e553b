// Sources with another calendar than the one beneath them. No function is collective, and all
// give the same answer on every rank. Each meter is fingerprinted anew, and its onset is moved.
#pragma once

#include "mpi/data/source.h"
#include "src/readings/period.h"
#include "src/readings/repairs.h"
#include "src/readings/steps.h"

// Keeps the steps that start within the period, and then sums them as gs_source_coarsen does, if it
// has a step. Bills are sought before the rest is cut off.
gs_status gs_source_resample(gs_pool *pool, const gs_source *whole, const gs_period *period,
                             gs_source *part, gs_error *error);
// The same in place, and it says which steps were read and are used. Those that it scales up are
// allowed by `repairs`, and counted there.
gs_status gs_source_resample_saying(gs_job *job, gs_pool *pool, const gs_period *period,
                                    gs_repairs *repairs, gs_source *source);

// Sums to a step in seconds, or to GS_MONTHLY, by the rule of gs_whole_step or, from days with
// bills among them to months, by that of gs_sum_months. Steps start at midnight. It refuses a step
// that is not made of whole steps of the source.
gs_status gs_source_coarsen(gs_pool *pool, const gs_source *fine, int64_t step, gs_source *coarse,
                            gs_error *error);
