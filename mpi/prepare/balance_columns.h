// Adds what the areas' balances say of each meter to its row of features. Collective.
#pragma once

#include "mpi/balance/evidence.h"
#include "mpi/grid/record_book.h"

// `readings` carry their areas. An inspection in the book, which may be null, is judged by the
// supply and the readings from before its day.
gs_status gs_balance_columns_join(gs_job *job, gs_pool *pool, const gs_options *options,
                                  const gs_source *readings, const gs_record_book *book,
                                  gs_balance_evidence *evidence, gs_source *rows);
