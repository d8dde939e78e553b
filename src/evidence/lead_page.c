#include "src/evidence/lead_page.h"

#include "src/base/numeric.h"
#include "src/features/history.h"
#include "src/features/selection.h"
#include "src/page/escape.h"

#include <inttypes.h>
#include <math.h>

static void add_notes(gs_pool *pool, gs_text *html, const gs_lead *lead, const gs_columns *history,
                      const char *start) {
    const char *notes[GS_MOST_NOTES];
    for (int i = 0, count = gs_lead_notes(pool, lead, history, notes); i < count; i++)
        gs_text_add(html, "%s<span class='note'>%s</span>", i ? "" : start, notes[i]);
}

static const char *customer_line(gs_pool *pool, const char *customer) {
    return *customer
               ? gs_format(pool, "<small class='customer'>%s</small>", gs_escaped(pool, customer))
               : "";
}

static void add_table_row(gs_text *html, const gs_lead *lead, const char *customer,
                          const gs_columns *history) {
    GS_SCRATCH(scratch);
    const int64_t rank = lead->position + 1;
    gs_text_add(html,
                "<tr><td>%" PRId64 "<td class='words'><a href='#suspect-%" PRId64 "'>"
                "<bdi>%s</bdi></a>%s<td>%s<td>%s<td>%s",
                rank, rank, gs_escaped(scratch, lead->id), customer_line(scratch, customer),
                gs_percent(lead->probability).text, gs_lead_onset(scratch, lead, history),
                lead->evidence.unbilled_kwh > 0 ? gs_amount(lead->evidence.unbilled_kwh).text : "");
    if (!isnan(lead->recovery))
        gs_text_add(html, "<td>%s", gs_amount(lead->recovery).text);
    gs_text_add(html, "<td class='words'>%s", gs_escaped(scratch, lead->reasons.sentence[0]));
    add_notes(scratch, html, lead, history, lead->reasons.sentence[0][0] ? "<br>" : "");
    gs_text_add(html, "</tr>\n");
}

void gs_page_lead_table(gs_page *page, const gs_lead *leads, const char *const *customers,
                        int64_t count, const gs_columns *history) {
    gs_text_add(&page->body,
                "<div class='table long'><table id='suspects'><tr><th>Rank<th class='words'>Meter"
                "<th>Chance of theft<th>Likely onset<th>Unbilled kWh%s"
                "<th class='words'>Main reason</tr>\n",
                count && !isnan(leads->recovery) ? "<th>Expected recovery" : "");
    for (int64_t i = 0; i < count; i++)
        add_table_row(&page->body, &leads[i], customers[i], history);
    gs_page_end_table(page);
}

gs_line gs_dated_line(gs_pool *pool, const gs_columns *calendar, const float *values,
                      double scale) {
    enum { FEW_STEPS = 120 };
    double *x = GS_NEW(pool, double, calendar->steps), *y = GS_NEW(pool, double, calendar->steps);
    for (int64_t t = 0; t < calendar->steps; t++) {
        x[t] = (double)gs_step_time(calendar, t);
        y[t] = scale * values[t];
    }
    return (gs_line){NULL, x, y, calendar->steps,
                     calendar->steps > FEW_STEPS ? GS_LINE_THIN : GS_LINE_SOLID};
}

// A few absurd readings would flatten all the others, so the axis may end below them. Else 0.
static double axis_end(gs_pool *pool, const float *use, int64_t steps) {
    float *values = gs_copy(pool, use, steps, sizeof *use);
    const double high = gs_exact_quantile(values, steps, 0.95);
    return high > 0 && gs_exact_quantile(values, steps, 1) > 8 * high ? 3 * high : 0;
}

static void add_use_chart(gs_pool *pool, gs_page *page, const gs_lead *lead, const float *use,
                          const gs_population *population) {
    const gs_columns *calendar = &population->calendar;
    const int64_t onset = lead->evidence.onset;
    const double level =
        gs_level_against(population->season, use, onset < 0 ? calendar->steps : onset);
    gs_line lines[] = {gs_dated_line(pool, calendar, population->season, level),
                       gs_dated_line(pool, calendar, use, 1)};
    lines[0].name = !(level > 0) ? NULL
                    : onset < 0  ? "other meters, scaled to this one"
                                 : "other meters, scaled to this one before the onset";
    lines[0].colour = 1;
    lines[1].name = "this meter";
    const double end = axis_end(pool, use, calendar->steps);
    const gs_chart chart = {
        .x = {NULL, GS_AXIS_TIME, lines[1].x[0], lines[1].x[calendar->steps - 1]},
        .y = {gs_format(pool, "kWh %s", gs_per_step(pool, calendar)), .most = end},
        .lines = lines,
        .line_count = GS_COUNT(lines),
        .width = 820,
        .height = 220,
        .mark = onset < 0 ? NULL : gs_format(pool, "onset %s", gs_lead_onset(pool, lead, calendar)),
        .mark_x = (double)gs_step_time(calendar, onset)};
    const bool starts_anew =
        isnan(use[0]) && lead->background.inspection_day && lead->background.outcome == GS_THIEF;
    gs_page_chart(page, &chart,
                  end           ? "The highest readings lie above the chart."
                  : starts_anew ? "The readings from before the theft was found are left out."
                                : NULL);
}

// One path for each shade keeps the page small.
static void add_shaded_cells(gs_text *svg, const gs_week_matrix *matrix) {
    static const char *const shades[] = {"#c25606", "#e89555", "#f8d9bf", "#fbfbfb",
                                         "#c3daee", "#68a2d2", "#1565a8"};
    const int last = GS_COUNT(shades) - 1;
    for (int shade = 0; shade <= last; shade++) {
        gs_text_add(svg, "<path stroke='%s' d='", shades[shade]);
        for (int row = 0; row < matrix->weeks; row++)
            for (int column = 0; column < matrix->weeks; column++)
                if (roundf((matrix->value[row][column] + 1) / 2 * (float)last) == (float)shade)
                    gs_text_add(svg, "M%d %d.5h1", column, row);
        gs_text_add(svg, "'/>");
    }
}

static void add_week_matrix(gs_pool *pool, gs_text *html, const gs_lead *lead, const float *use,
                            const gs_columns *history) {
    const int64_t onset = lead->evidence.onset;
    const gs_week_matrix matrix =
        gs_correlate_weeks(history, use, onset < 0 ? history->steps : onset);
    const int weeks = matrix.weeks;
    if (!weeks)
        return;
    gs_text_add(html,
                "<figure class='weeks'><svg role='img' aria-label='Weekly correlation matrix' "
                "viewBox='0 0 %d %d' shape-rendering='crispEdges'>"
                "<rect width='%d' height='%d' fill='#c9ced5'/>",
                weeks, weeks, weeks, weeks);
    add_shaded_cells(html, &matrix);
    const double week = (double)(onset - matrix.first_day) / 7;
    if (onset >= 0)
        gs_text_add(html, "<path stroke='#b3261e' stroke-width='%.3f' d='M%.2f 0V%dM0 %.2fH%d'/>",
                    weeks / 140.0, week, weeks, week, weeks);
    gs_text_add(html, "</svg><figcaption>%d weeks from %s</figcaption></figure>", weeks,
                gs_column_name(pool, history, matrix.first_day));
}

void gs_page_lead_card(gs_page *page, const gs_lead *lead, const char *customer, const float *use,
                       const gs_population *population) {
    GS_SCRATCH(scratch);
    const gs_columns *history = &population->calendar;
    gs_text *html = &page->body;
    gs_text_add(html,
                "<article id='suspect-%" PRId64 "'><h3>%" PRId64 ". <bdi>%s</bdi></h3>%s"
                "<b>%s</b> chance of theft",
                lead->position + 1, lead->position + 1, gs_escaped(scratch, lead->id),
                customer_line(scratch, customer), gs_percent(lead->probability).text);
    if (lead->evidence.onset >= 0)
        gs_text_add(html, " &middot; about <b>%s kWh</b> (%s to %s) unbilled since <b>%s</b>",
                    gs_amount(lead->evidence.unbilled_kwh).text,
                    gs_amount(lead->evidence.least_kwh).text,
                    gs_amount(lead->evidence.most_kwh).text, gs_lead_onset(scratch, lead, history));
    if (lead->background.inspection_day)
        gs_text_add(html, " &middot; last inspected on %s: %s",
                    gs_last_inspection_date(scratch, &lead->background),
                    gs_last_outcome(&lead->background));
    if (!lead->is_unsuspected)
        gs_text_add(html, " &middot; <small>a lead, not proof</small>");
    add_notes(scratch, html, lead, history, "<br>");
    gs_text_add(html, "<ol>");
    for (int i = 0; i < GS_REASONS && lead->reasons.sentence[i][0]; i++)
        gs_text_add(html, "<li>%s", gs_escaped(scratch, lead->reasons.sentence[i]));
    gs_text_add(html, "</ol><div class='plots'>");
    if (history->kind != GS_NAMED_COLUMNS) {
        add_use_chart(scratch, page, lead, use, population);
        add_week_matrix(scratch, html, lead, use, history);
    }
    gs_text_add(html, "</div></article>\n");
}
