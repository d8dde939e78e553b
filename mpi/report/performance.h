// How well one or several methods find thieves, as parts of a page.
#pragma once

#include "mpi/inspect/evaluation.h"
#include "src/page/page.h"

// Yield against visits, calibration, ROC and precision against recall. Not collective.
void gs_page_ranking_charts(gs_page *page, const gs_ranking_curve *curves, int count);
// A section with those, the metrics and the confusion matrix. Not collective.
void gs_page_performance(gs_page *page, const gs_performance *performance);
