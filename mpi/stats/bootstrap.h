// Confidence intervals by the Poisson bootstrap.
//
// In each resample, or redraw, a group of meters gets a weight drawn from a Poisson distribution
// with mean 1. The draw is keyed by the group, so it needs no communication, and two methods that
// scored the same meters see the same resamples: their difference can be taken resample by
// resample. The meters are sorted once, and each resample is then a weighted pass down the ranking.
#pragma once

#include "mpi/stats/metrics.h"

// The figures after F1, which concern only the top of the list, get no interval.
enum { GS_REDRAWN_METRICS = GS_F1 + 1 };

typedef struct {
    double value[GS_REDRAWN_METRICS];
} gs_redraw;

typedef struct {
    double low, high;
} gs_confidence_interval;

// Collective. Fills `redraws[redraw_count]` with the figures' mean over the parts, such as folds.
// Part k is meters[first[k]] up to meters[first[k + 1]].
void gs_bootstrap(gs_comm *comm, const gs_scored *meters, const int64_t *first, int parts,
                  uint64_t seed, gs_redraw *redraws, int64_t redraw_count);

// Not collective. The middle 95% of a figure, less that of `rival` in the same redraw if not null.
gs_confidence_interval gs_bootstrap_interval(const gs_redraw *redraws, const gs_redraw *rival,
                                             int64_t count, gs_metric metric);
