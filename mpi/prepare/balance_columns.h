// Adds what the areas' balance says of each meter to its features.
#pragma once

#include "mpi/balance/evidence.h"
#include "mpi/grid/record_book.h"

// Collective. Fills `evidence`. With `at_inspections`, the rows may be as of the book's inspections
// too. The book may be empty, and must outlive the rows.
gs_status gs_balance_columns_join(gs_job *job, gs_pool *pool, const gs_options *options,
                                  const gs_source *readings, const gs_record_book *book,
                                  bool at_inspections, gs_balance_evidence *evidence,
                                  gs_source *rows);
