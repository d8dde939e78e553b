// From readings to the rows that stages learn from. All of it streams, and no row depends on its
// own label. A model's recipe records how its rows were made, so that scoring can do the same.
//
// There are two ways. Undated labels get one row a meter, over the whole period (period_rows.h).
// Inspections, events and a lack of labels get rows as of a day (examples.h, example_rows.h).
#pragma once

#include "mpi/balance/evidence.h"
#include "mpi/prepare/examples.h"

typedef enum {
    GS_RAW,          // the cleaned readings
    GS_RAW_AND_GAPS, // the same, followed by gap bits (src/base/table.h)
    GS_PROFILE,
    GS_STATS,
    GS_INDICATORS,
} gs_extraction;

static inline bool gs_keeps_steps(gs_extraction extraction) {
    return extraction == GS_RAW || extraction == GS_RAW_AND_GAPS;
}

// Whether a recipe makes rows as of a day.
static inline bool gs_is_as_of(const gs_state *recipe) {
    return gs_state_find(recipe, "as_of");
}

// It stays where it was filled, since the rows point into it.
typedef struct {
    gs_source rows;
    // For rows as of a day. Otherwise the book is empty.
    bool has_inspections; // among its rows
    gs_record_book book;
    gs_population_pass population;
    gs_balance_evidence *balance; // null unless the recipe uses it
} gs_prepared;

// When a training set gets rows with injected theft.
typedef enum { GS_NO_PRACTICE, GS_PRACTICE_IF_AS_OF, GS_PRACTICE_ALWAYS } gs_practice;

// Collective. Fills an empty recipe, and gives the rows to train on.
gs_status gs_prepare_training(gs_job *job, gs_pool *pool, const gs_options *options,
                              gs_extraction extraction, gs_practice practice,
                              const gs_source *readings, gs_state *recipe, gs_prepared *prepared);
// Not collective. Sums readings that are finer than the recipe's to its step, as --step would.
gs_status gs_prepare_step(gs_job *job, gs_pool *pool, const gs_state *recipe, gs_source *readings);
// Collective. Rows with the columns that the recipe's own readings gave, from these readings, which
// may cover another period. `kinds` are gs_example_kinds, and matter only for rows as of a day. A
// ready table of features passes through, matched by name. The recipe may be damaged or foreign.
gs_status gs_prepare_open(gs_job *job, gs_pool *pool, const gs_options *options,
                          gs_extraction extraction, const gs_state *recipe,
                          const gs_source *readings, unsigned kinds, gs_prepared *prepared);
