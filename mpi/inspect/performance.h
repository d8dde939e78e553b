// How well one or several methods find thieves, as parts of a page.
#pragma once

#include "report/page.h"
#include "stats/metrics.h"

// Falling probabilities, each with the meters that reach it. The last counts all of them.
typedef struct {
    const char *name; // for the legend; may be null
    const gs_rung *rungs;
    int64_t count;
} gs_ranking_curve;

typedef struct {
    const char *basis; // which meters were measured, in words
    gs_metrics metrics;
    gs_ranking_curve curve;
} gs_performance;

// Collective.
gs_ranking_curve gs_ranking_curve_of(gs_pool *pool, gs_comm *comm, const gs_scored *meters,
                                     int64_t count);

// Yield against visits, calibration, ROC and precision against recall. Not collective.
void gs_page_ranking_charts(gs_page *page, const gs_ranking_curve *curves, int count);
// A section with those, the metrics and the confusion matrix. Not collective.
void gs_page_performance(gs_page *page, const gs_performance *performance);
