// Line charts in SVG. One stands alone as a file, or inside a page. All texts are escaped.
#pragma once

#include "src/base/text_buffer.h"
#include "src/page/axis.h"

typedef enum {
    GS_LINE_SOLID,
    GS_LINE_DASHED,
    GS_LINE_POINTS, // solid, with a dot at each point
    GS_LINE_THIN,   // for long series
    GS_LINE_AREA,   // filled down to the axis, over the lines before it
    GS_LINE_GUIDE,  // dashed and grey: chance, or the ideal
} gs_line_style;

enum { GS_PALE_GREY = -1 };

typedef struct {
    const char *name;    // for the legend; may be null
    const double *x, *y; // a y of NaN breaks the line
    int64_t count;
    gs_line_style style;
    int colour; // from 0; there are eight, which then repeat. Or GS_PALE_GREY
} gs_line;

typedef struct {
    const char *title; // may be null
    gs_axis x, y;
    const gs_line *lines;
    int line_count;
    int width, height; // in pixels, without the legend; 0 for 480 by 320
    const char *mark;  // labels a vertical line at `mark_x`; may be null
    double mark_x;
} gs_chart;

// Appends one <svg> element. Points beyond an axis are drawn at its end.
void gs_chart_draw(gs_text *svg, const gs_chart *chart);
