// From examples to the rows that stages learn from. Every example is described by the same code,
// whether it is an inspection years ago or a meter today.
#pragma once

#include "mpi/prepare/population.h"
#include "mpi/prepare/prepare.h"
#include "src/features/cleaner.h"

typedef struct {
    gs_extraction extraction;
    const gs_clean_options *options;
    gs_used_steps used;
    gs_columns learned;             // the period that the model was trained on
    const char *const *event_types; // that give features
    int64_t event_type_count;
    const gs_record_book *book;
    const gs_population_pass *population;
} gs_example_plan;

// Not collective. `profile` gives the changes over the whole history, the profile of its last year
// and the features of its records. The other methods get as many steps as they learned on, lined up
// so that the last is the one before the example's day.
gs_source gs_example_rows_open(gs_pool *pool, const gs_example_plan *plan,
                               const gs_source *examples);

// Not collective. Those of the rows' features that a few dozen monthly readings can support. The
// others would be noise, and would drown what few thieves have to teach.
gs_columns gs_features_for_months(gs_pool *pool, const gs_columns *all);
