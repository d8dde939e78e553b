// Whether the pattern of gaps alone predicts the label. If it does, the labels may have leaked into
// the data: meters are often taken out, or their history cut, once a thief is caught.
#pragma once

#include "mpi/model/split.h"

typedef struct {
    double auc; // NaN where there are no gaps, or too few meters to tell
    bool leaks;
} gs_gap_finding;

// Not collective. Makes `readings` note each labelled meter's gaps when they are first read.
gs_gap_watch *gs_gap_watch_begin(gs_pool *pool, gs_source *readings);
// Collective, once the split's sample has been loaded from those readings. Trains a small model.
gs_status gs_gap_check(gs_job *job, const gs_split *split, gs_gap_finding *finding);

// The rest is not collective.
void gs_gap_finding_save(const gs_gap_finding *finding, gs_state *model);
gs_gap_finding gs_gap_finding_of(const gs_state *model);
// Null unless the gaps leak.
const char *gs_gap_warning(gs_pool *pool, const gs_gap_finding *finding);
