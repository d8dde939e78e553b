// IDs for the rows of a table that has none.
#pragma once

#include "mpi/data/source.h"

// Collective. Names each row by the hash of its values and its number among equal rows, which does
// not depend on their order. The rows are then held in memory, a share on each rank.
gs_status gs_name_rows(gs_job *job, gs_pool *pool, gs_source *source);
