// The figures that a theft detector is judged by. Theft is the positive class.
#pragma once

#include "mpi/stats/ranking.h"

typedef enum {
    GS_AUC,
    GS_AVERAGE_PRECISION,
    GS_ACCURACY,
    GS_PRECISION,
    GS_RECALL,
    GS_FPR,
    GS_F1,
    GS_PRECISION_AT_100,
    GS_MAP_AT_100,
    GS_MAP_AT_200,
    GS_METRICS
} gs_metric;

typedef struct {
    const char *key, *title;
} gs_metric_name;

extern const gs_metric_name gs_metric_names[GS_METRICS];

typedef struct {
    double value[GS_METRICS];
    int64_t confusion[2][2]; // [thief][flagged]
} gs_metrics;

// Collective and exact. A ratio with nothing to divide is 0; AUC with one class is NaN.
gs_metrics gs_measure(gs_comm *comm, const gs_scored *meters, int64_t count);

// Not collective. The figures that follow from four counts, in the order of `confusion`.
gs_metrics gs_metrics_of_counts(const int64_t *confusion);
// Not collective. The mean of each figure where it is defined, and the sum of the counts.
gs_metrics gs_metrics_mean(const gs_metrics *parts, int count);
// Not collective. The standard deviation of one figure; NaN for fewer than two parts.
double gs_metrics_spread(const gs_metrics *parts, int count, gs_metric metric);
