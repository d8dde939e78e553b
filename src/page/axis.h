// A chart's axis: its range, and where its labels go.
#pragma once

#include "src/page/figure.h"

typedef enum {
    GS_AXIS_LINEAR,
    GS_AXIS_SHARE, // 0 to 1, labelled in percent
    GS_AXIS_LOG2,  // labelled at powers of two, as for rank counts
    GS_AXIS_LOG10,
    GS_AXIS_TIME, // seconds since 1970
} gs_axis_kind;

typedef struct {
    const char *title; // may be null
    gs_axis_kind kind;
    double least, most; // if equal, the axis fits the data; a linear one then includes zero
} gs_axis;

enum { GS_MOST_TICKS = 16 };

typedef struct {
    int count;
    double value[GS_MOST_TICKS];
    gs_figure label[GS_MOST_TICKS];
} gs_ticks;

// Gives the axis a range for data from `least` to `most`, unless it has one. `least` exceeds `most`
// where there are no data.
gs_axis gs_axis_fit(gs_axis axis, double least, double most);
// From 0 to 1 within the range; not finite for a value that the axis cannot show.
double gs_axis_place(const gs_axis *axis, double value);
// At round values, about `wanted` of them.
gs_ticks gs_axis_ticks(const gs_axis *axis, int wanted);
