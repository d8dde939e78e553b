// A made-up classification problem whose rows are the same however the ranks share them.
#pragma once

#include "mpi/train/stage.h"

// This rank's even share of `total` rows of `width` (5 or more) normal features around 10.
// About 10% are positive, by a noisy non-linear rule; `missing_share` of the values are NaN.
gs_table *synthetic_table(gs_pool *pool, const gs_comm *comm, int64_t total, int64_t width,
                          double missing_share, uint64_t seed);

// Trains on the table, but for the rows that their keys pick for validation.
gs_training synthetic_training(gs_pool *pool, const gs_table *table, const gs_options *options,
                               double validation_share);
