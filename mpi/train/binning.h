// Bins that all ranks share, and that do not depend on how the rows are spread over them.
#pragma once

#include "mpi/comm/comm.h"
#include "src/tree/bins.h"

// Collective. Bins for the first columns->steps values of a row, from a keyed sample of all rows.
gs_bins gs_agree_bins(gs_pool *pool, gs_comm *comm, const gs_rows *rows, int most_bins,
                      uint64_t seed);
