#include "src/nilm/span_chart.h"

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

gs_chart gs_stacked_chart(gs_pool *pool, const gs_list *appliances, const double *times,
                          const double *values, int64_t count, const char *unit) {
    // The highest layer is drawn first, and the lower ones cover its foot.
    const int layers = 1 + appliances->count;
    gs_line *lines = GS_NEW(pool, gs_line, layers);
    const double *below = NULL;
    for (int layer = layers - 1; layer >= 0; layer--) {
        const int a = layers - 1 - layer;
        double *tops = GS_NEW(pool, double, count);
        for (int64_t i = 0; i < count; i++)
            tops[i] =
                layer ? values[i * layers + 1 + a] + (below ? below[i] : 0) : values[i * layers];
        lines[layer] = (gs_line){layer ? appliances->items[a] : "other",
                                 times,
                                 tops,
                                 count,
                                 GS_LINE_AREA,
                                 layer ? a : GS_PALE_GREY};
        below = tops;
    }
    return (gs_chart){.x = {.kind = GS_AXIS_TIME},
                      .y = {unit},
                      .lines = lines,
                      .line_count = layers,
                      .width = WIDTH,
                      .height = POWER_HEIGHT};
}

gs_chart gs_stacked_span(gs_pool *pool, const gs_list *appliances, const gs_span_point *points,
                         int64_t count) {
    double *times = GS_NEW(pool, double, count);
    double *values = GS_NEW(pool, double, count *(1 + appliances->count)), *next = values;
    for (int64_t i = 0; i < count; i++) {
        times[i] = (double)points->time;
        *next++ = points->mains;
        for (int a = 0; a < appliances->count; a++)
            *next++ = points++->estimate.watts;
    }
    return gs_stacked_chart(pool, appliances, times, values, count, "watts");
}
