#include "src/page/chart.h"

#include "src/base/numeric.h"
#include "src/page/escape.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

// In pixels. LETTER is a little over the mean width of a letter.
enum { LETTER = 7, TEXT_ROW = 18, LEGEND_KEY = 26 };

// The first eight stay distinct under the common kinds of colour blindness.
static const char *const COLOURS[] = {"#1565a8", "#d9660b", "#0b8a6a", "#a8489a",
                                      "#56b4e9", "#b8960c", "#333333", "#8c3b2a",
                                      "#e58fb5", "#5b3fa0", "#8fbf5a"};

typedef struct {
    gs_text *svg;
    gs_pool *pool;
    gs_axis x, y;
    int width, height;
    int left, right, top, bottom; // of the plot
} canvas;

static double pixel_x(const canvas *on, double x) {
    return on->left + fmin(fmax(gs_axis_place(&on->x, x), 0), 1) * (on->right - on->left);
}

static double pixel_y(const canvas *on, double y) {
    return on->bottom - fmin(fmax(gs_axis_place(&on->y, y), 0), 1) * (on->bottom - on->top);
}

static bool can_show(const gs_axis *axis, double value) {
    return isfinite(value) &&
           (value > 0 || (axis->kind != GS_AXIS_LOG2 && axis->kind != GS_AXIS_LOG10));
}

static bool has_point(const canvas *on, const gs_line *line, int64_t i) {
    return i >= 0 && i < line->count && can_show(&on->x, line->x[i]) &&
           can_show(&on->y, line->y[i]);
}

static void fit_axes(canvas *on, const gs_chart *chart) {
    double least_x = INFINITY, most_x = -INFINITY, least_y = INFINITY, most_y = -INFINITY;
    for (const gs_line *line = chart->lines; line < chart->lines + chart->line_count; line++)
        for (int64_t i = 0; i < line->count; i++) {
            if (!has_point(on, line, i))
                continue;
            least_x = fmin(least_x, line->x[i]);
            most_x = fmax(most_x, line->x[i]);
            least_y = fmin(least_y, line->y[i]);
            most_y = fmax(most_y, line->y[i]);
        }
    on->x = gs_axis_fit(on->x, least_x, most_x);
    on->y = gs_axis_fit(on->y, least_y, most_y);
}

static void add_label(const canvas *on, double x, double y, const char *attributes,
                      const char *text) {
    if (text)
        gs_text_add(on->svg, "<text x='%.0f' y='%.0f' %s>%s</text>", x, y, attributes,
                    gs_escaped(on->pool, text));
}

static gs_ticks vertical_ticks(const canvas *on) {
    return gs_axis_ticks(&on->y, (int)gs_clamp((on->bottom - on->top) / 30, 2, 8));
}

// Room for the vertical axis' title and its longest label.
static int left_margin(const canvas *on) {
    const gs_ticks ticks = vertical_ticks(on);
    int64_t letters = 4;
    for (int i = 0; i < ticks.count; i++)
        letters = gs_max(letters, (int64_t)strlen(ticks.label[i].text));
    return (on->y.title ? TEXT_ROW : 0) + LETTER * (int)letters + 14;
}

static void draw_axes(const canvas *on) {
    const int room = on->x.kind == GS_AXIS_TIME ? 90 : 70;
    const gs_ticks across =
        gs_axis_ticks(&on->x, (int)gs_clamp((on->right - on->left) / room, 2, 8));
    const gs_ticks up = vertical_ticks(on);
    gs_text_add(on->svg, "<path stroke='#e3e7ec' d='");
    for (int i = 0; i < across.count; i++)
        gs_text_add(on->svg, "M%.1f %dV%d", pixel_x(on, across.value[i]), on->top, on->bottom);
    for (int i = 0; i < up.count; i++)
        gs_text_add(on->svg, "M%d %.1fH%d", on->left, pixel_y(on, up.value[i]), on->right);
    gs_text_add(on->svg, "'/><path stroke='#8793a1' fill='none' d='M%d %dV%dH%d'/>", on->left,
                on->top, on->bottom, on->right);
    const char *centred = "text-anchor='middle'";
    for (int i = 0; i < across.count; i++)
        add_label(on, pixel_x(on, across.value[i]), on->bottom + 16, centred, across.label[i].text);
    for (int i = 0; i < up.count; i++)
        add_label(on, on->left - 6, pixel_y(on, up.value[i]) + 4, "text-anchor='end'",
                  up.label[i].text);
    add_label(on, (on->left + on->right) / 2.0, on->bottom + 16 + TEXT_ROW, centred, on->x.title);
    add_label(on, -(on->top + on->bottom) / 2.0, 13, "text-anchor='middle' transform='rotate(-90)'",
              on->y.title);
}

static const char *colour_of(const gs_line *line) {
    if (line->colour == GS_PALE_GREY)
        return "#c9d0d8";
    return line->style == GS_LINE_GUIDE ? "#8793a1" : COLOURS[line->colour % GS_COUNT(COLOURS)];
}

// Leaves the path open for its points.
static void begin_path(gs_text *svg, const gs_line *line) {
    const bool dashed = line->style == GS_LINE_DASHED || line->style == GS_LINE_GUIDE;
    const bool thin = line->style == GS_LINE_THIN || line->style == GS_LINE_GUIDE;
    gs_text_add(svg, "<path fill='none' stroke='%s' stroke-width='%s'%s d='", colour_of(line),
                line->style == GS_LINE_AREA ? "8"
                : thin                      ? "1.2"
                                            : "2",
                dashed ? " stroke-dasharray='5 5'" : "");
}

static void draw_line(const canvas *on, const gs_line *line) {
    begin_path(on->svg, line);
    for (int64_t i = 0; i < line->count; i++) {
        if (!has_point(on, line, i))
            continue;
        const bool starts = !has_point(on, line, i - 1);
        // A stroke of no length shows a lone point as a dot.
        gs_text_add(on->svg, "%c%.1f %.1f%s", starts ? 'M' : 'L', pixel_x(on, line->x[i]),
                    pixel_y(on, line->y[i]), starts ? "h0" : "");
    }
    gs_text_add(on->svg, "'/>");
    for (int64_t i = 0; line->style == GS_LINE_POINTS && i < line->count; i++)
        if (has_point(on, line, i))
            gs_text_add(on->svg, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>",
                        pixel_x(on, line->x[i]), pixel_y(on, line->y[i]), colour_of(line));
}

static void draw_area(const canvas *on, const gs_line *line) {
    gs_text_add(on->svg, "<path class='area' fill='%s' d='", colour_of(line));
    for (int64_t i = 0; i < line->count; i++) {
        if (!has_point(on, line, i))
            continue;
        const double x = pixel_x(on, line->x[i]);
        if (!has_point(on, line, i - 1))
            gs_text_add(on->svg, "M%.1f %d", x, on->bottom);
        gs_text_add(on->svg, "L%.1f %.1f", x, pixel_y(on, line->y[i]));
        if (!has_point(on, line, i + 1))
            gs_text_add(on->svg, "V%dz", on->bottom);
    }
    gs_text_add(on->svg, "'/>");
}

static void draw_mark(const canvas *on, const char *label, double at) {
    const double x = pixel_x(on, at);
    const bool on_the_right = 2 * x > on->left + on->right;
    gs_text_add(on->svg, "<path class='mark' stroke='#b3261e' stroke-width='1.5' d='M%.1f %dV%d'/>",
                x, on->top - 12, on->bottom);
    add_label(on, x + (on_the_right ? -5 : 5), on->top - 4,
              on_the_right ? "fill='#b3261e' text-anchor='end'" : "fill='#b3261e'", label);
}

// Below the chart, in as many rows as it takes. Returns their height.
static int draw_legend(const canvas *on, const gs_chart *chart) {
    int x = on->left, rows = 0;
    for (const gs_line *line = chart->lines; line < chart->lines + chart->line_count; line++) {
        if (!line->name)
            continue;
        const int width = LEGEND_KEY + LETTER * (int)strlen(line->name) + 16;
        if (rows == 0 || x + width > on->width) {
            x = on->left;
            rows++;
        }
        const int y = on->height + (rows - 1) * TEXT_ROW + 8;
        begin_path(on->svg, line);
        gs_text_add(on->svg, "M%d %dh%d'/>", x, y, LEGEND_KEY - 8);
        add_label(on, x + LEGEND_KEY - 2, y + 4, "", line->name);
        x += width;
    }
    return rows * TEXT_ROW;
}

void gs_chart_draw(gs_text *svg, const gs_chart *chart) {
    GS_SCRATCH(scratch);
    gs_text body = {.pool = scratch};
    const int width = chart->width ? chart->width : 480,
              height = chart->height ? chart->height : 320;
    canvas on = {.svg = &body,
                 .pool = scratch,
                 .x = chart->x,
                 .y = chart->y,
                 .width = width,
                 .height = height,
                 .right = width - 24,
                 .top = 10 + (chart->title ? 24 : 0) + (chart->mark ? 10 : 0),
                 .bottom = height - 24 - (chart->x.title ? TEXT_ROW : 0)};
    fit_axes(&on, chart);
    on.left = left_margin(&on);
    add_label(&on, 2, 16, "font-size='14' font-weight='600' fill='#1c2733'", chart->title);
    draw_axes(&on);
    for (int i = 0; i < chart->line_count; i++)
        (chart->lines[i].style == GS_LINE_AREA ? draw_area : draw_line)(&on, &chart->lines[i]);
    if (chart->mark)
        draw_mark(&on, chart->mark, chart->mark_x);
    const int full_height = height + draw_legend(&on, chart);
    gs_text_add(svg,
                "<svg xmlns='http://www.w3.org/2000/svg' role='img' width='%d' height='%d' "
                "viewBox='0 0 %d %d' font-family='system-ui,sans-serif' font-size='12' "
                "fill='#4a5766' stroke-linecap='round' stroke-linejoin='round'>"
                "<rect width='100%%' height='100%%' fill='#fff'/>%s</svg>\n",
                width, full_height, width, full_height, body.bytes);
}
