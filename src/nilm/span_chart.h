// A picture of an estimate over a span of time.
#pragma once

#include "src/base/text_buffer.h"
#include "src/nilm/decode.h"
#include "src/page/chart.h"

typedef struct {
    int64_t time;
    float mains, truth; // NaN where unknown
    gs_estimate estimate;
} gs_span_point;

// One SVG file: power above and, if the method has any, attention below. The points are in order of
// time, and at least one.
void gs_draw_span(gs_text *svg, const char *title, const gs_span_point *points, int64_t count);

// The appliances one upon another, with the rest of the mains on top. `values` is
// [count][1 + appliances], with the mains first.
gs_chart gs_stacked_chart(gs_pool *pool, const gs_list *appliances, const double *times,
                          const double *values, int64_t count, const char *unit);
// The same for `points[count][appliances]`.
gs_chart gs_stacked_span(gs_pool *pool, const gs_list *appliances, const gs_span_point *points,
                         int64_t count);
