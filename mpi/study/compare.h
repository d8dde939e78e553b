// Several methods on the same splits, in one table or in those of a paper.
#pragma once

#include "mpi/study/outcome.h"
#include "mpi/study/papers.h"

typedef struct {
    const char *label, *table; // as the user named it, and the title of its table
    gs_setup setup;
    gs_outcome outcome;
    // Its AUC less the best one's in its table.
    double shortfall;
    gs_confidence_interval shortfall_interval;
} gs_contender;

// The rows of all tables, one table after another. Each ends in the baseline that needs no model.
typedef struct {
    gs_contender *rows;
    int count;
    gs_options options; // with the split that all rows share, whatever their presets say
} gs_contest;

// Not collective. `shares` may be null; it varies the rows of a paper's learning curve or, without
// a paper's protocol, of every table.
gs_status gs_contest_plan(gs_pool *pool, const gs_options *options, const gs_settings *typed,
                          const gs_paper *paper, const char *shares, gs_contest *contest,
                          gs_error *error);
// Collective. Gives every row its outcome.
gs_status gs_contest_run(gs_job *job, gs_pool *pool, gs_comparison *comparison,
                         gs_contest *contest);
// Not collective. The number of rows, from `first` on, that are in its table.
int gs_contest_table_rows(const gs_contest *contest, int first);
// Not collective. The middle 95% of a figure.
gs_confidence_interval gs_contender_interval(const gs_contender *row, gs_metric metric);
