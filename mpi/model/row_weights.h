// Weights of rows, for every learner at once: a row is repeated in proportion to its weight, as
// thieves are by --oversample. Its copies share a group, so no split parts them.
#pragma once

#include "mpi/data/dataset.h"

// Collective. The rows as they are, unless they have weights.
gs_rows gs_repeat_by_weight(gs_pool *pool, gs_comm *comm, const gs_dataset *data,
                            const gs_rows *rows, uint64_t seed);

// Not collective. Row i appears the whole part of `repeats[i]` times, and by its keyed draw once
// more.
gs_rows gs_repeat_rows(gs_pool *pool, const gs_rows *rows, const double *repeats, uint64_t stream);
