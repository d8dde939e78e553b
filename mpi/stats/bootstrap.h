// How much the figures owe to the luck of the sample. Groups are redrawn by their keys, so two
// methods that scored the same meters see the same redraws, and their figures pair up.
#pragma once

#include "mpi/stats/metrics.h"

// The figures on the top of the list are not redrawn.
enum { GS_REDRAWN_METRICS = GS_F1 + 1 };

typedef struct {
    double value[GS_REDRAWN_METRICS];
} gs_redraw;

typedef struct {
    double low, high;
} gs_interval;

// Collective. Fills `redraws[redraw_count]` with the figures' mean over the parts, such as folds.
// Part k is meters[first[k]] up to meters[first[k + 1]].
void gs_bootstrap(gs_comm *comm, const gs_scored *meters, const int64_t *first, int parts,
                  uint64_t seed, gs_redraw *redraws, int64_t redraw_count);

// Not collective. The middle 95% of a figure, less that of `rival` in the same redraw if not null.
gs_interval gs_bootstrap_interval(const gs_redraw *redraws, const gs_redraw *rival, int64_t count,
                                  gs_metric metric);
