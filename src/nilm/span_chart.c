#include "src/nilm/span_chart.h"

#include "src/page/chart.h"

#include <math.h>

enum { TIME, MAINS, TRUTH, ESTIMATE, ATTENTION, SERIES };
enum { WIDTH = 1100, POWER_HEIGHT = 360, LEGEND_HEIGHT = 30, ATTENTION_HEIGHT = 180 };

void gs_draw_span(gs_text *svg, const char *title, const gs_span_point *points, int64_t count) {
    GS_SCRATCH(scratch);
    static const char *const names[SERIES] = {NULL, "mains", "truth", "estimate", "attention"};
    gs_line lines[SERIES];
    int shown = 0;
    bool known[SERIES] = {false};
    for (int series = 0; series < SERIES; series++) {
        double *values = GS_NEW(scratch, double, count);
        for (int64_t i = 0; i < count; i++) {
            const gs_span_point *at = &points[i];
            values[i] = (double[SERIES]){(double)at->time, at->mains, at->truth, at->estimate.watts,
                                         at->estimate.attention}[series];
            known[series] |= !isnan(values[i]);
        }
        if (known[series])
            lines[shown++] = (gs_line){.name = names[series],
                                       .x = series ? lines[TIME].y : NULL,
                                       .y = values,
                                       .count = count,
                                       .style = GS_LINE_THIN,
                                       .colour = series - 1};
    }
    const int below = POWER_HEIGHT + LEGEND_HEIGHT, power_lines = shown - 1 - known[ATTENTION];
    const gs_axis time = {.kind = GS_AXIS_TIME};
    gs_text_add(svg, "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'>\n", WIDTH,
                below + known[ATTENTION] * (ATTENTION_HEIGHT + LEGEND_HEIGHT));
    gs_chart_draw(svg, &(gs_chart){.title = title,
                                   .x = time,
                                   .y = {"watts"},
                                   .lines = lines + 1,
                                   .line_count = power_lines,
                                   .width = WIDTH,
                                   .height = POWER_HEIGHT});
    if (known[ATTENTION]) {
        gs_text_add(svg, "<g transform='translate(0 %d)'>", below);
        gs_chart_draw(svg, &(gs_chart){.x = time,
                                       .y = {"weight (1: an even share)"},
                                       .lines = &lines[shown - 1],
                                       .line_count = 1,
                                       .width = WIDTH,
                                       .height = ATTENTION_HEIGHT});
        gs_text_add(svg, "</g>\n");
    }
    gs_text_add(svg, "</svg>\n");
}
