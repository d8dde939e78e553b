#include "jobs/bench/curves.h"
#include "src/base/numeric.h"
#include "src/page/chart.h"

enum { PANEL_WIDTH = 480, PLOT_HEIGHT = 320, LEGEND_HEIGHT = 80 };

static gs_line stage_line(gs_pool *pool, const gs_scaling_curves *stage, gs_scaling_kind kind,
                          int colour) {
    double *ranks = GS_NEW(pool, double, stage->count), *y = GS_NEW(pool, double, stage->count);
    for (int i = 0; i < stage->count; i++) {
        const gs_scaling_point *point = &stage->points[kind][i];
        ranks[i] = point->ranks;
        y[i] = kind == GS_STRONG ? point->speedup : point->efficiency;
    }
    return (gs_line){stage->workload->name, ranks, y, stage->count, GS_LINE_POINTS, colour};
}

static void draw_panel(gs_text *svg, const gs_scaling_curves *stages, int count,
                       gs_scaling_kind kind) {
    GS_SCRATCH(scratch);
    const bool strong = kind == GS_STRONG;
    const double ends[] = {1, stages->points[kind][stages->count - 1].ranks}, level[] = {1, 1};
    gs_line *lines = GS_NEW(scratch, gs_line, count + 1);
    for (int i = 0; i < count; i++)
        lines[i] = stage_line(scratch, &stages[i], kind, i);
    lines[count] = (gs_line){"ideal", ends, strong ? ends : level, 2, GS_LINE_GUIDE};
    gs_chart chart = {.title = strong ? "Strong scaling: the same meters"
                                      : "Weak scaling: the same for each rank",
                      .x = {"ranks", GS_AXIS_LOG2},
                      .y = strong ? (gs_axis){"speed-up", GS_AXIS_LOG2}
                                  : (gs_axis){"efficiency", GS_AXIS_LINEAR},
                      .lines = lines,
                      .line_count = count + 1,
                      .width = PANEL_WIDTH,
                      .height = PLOT_HEIGHT};
    for (int i = stages->count - 1; i >= 0 && stages->points[kind][i].oversubscribed; i--) {
        chart.mark = "oversubscribed";
        chart.mark_x = stages->points[kind][i].ranks;
    }
    gs_chart_draw(svg, &chart);
}

void gs_draw_scaling(gs_text *svg, const gs_scaling_curves *stages, int count) {
    gs_text_add(svg,
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                GS_SCALINGS * PANEL_WIDTH, PLOT_HEIGHT + LEGEND_HEIGHT);
    for (int kind = 0; kind < GS_SCALINGS; kind++) {
        gs_text_add(svg, "<g transform=\"translate(%d)\">\n", kind * PANEL_WIDTH);
        draw_panel(svg, stages, count, kind);
        gs_text_add(svg, "</g>\n");
    }
    gs_text_add(svg, "</svg>\n");
}
