#include "mpi/report/data_page.h"

#include "mpi/model/gap_check.h"
#include "src/evidence/lead_page.h"
#include "src/features/history.h"

#include <inttypes.h>
#include <math.h>

static void add_population_charts(gs_page *page, const gs_population *population) {
    gs_pool *pool = page->pool;
    const gs_columns *calendar = &population->calendar;
    const char *caption = gs_format(pool, "Of %s meters, drawn at random; known thieves apart.",
                                    gs_amount((double)population->sampled).text);
    const gs_line missing = gs_dated_line(pool, calendar, population->missing, 1);
    const gs_line usual = gs_dated_line(pool, calendar, population->season, population->level);
    const gs_axis dates = {NULL, GS_AXIS_TIME};
    const gs_axis energy = {gs_format(pool, "kWh %s", gs_per_step(pool, calendar))};
    gs_page_begin_row(page);
    gs_page_chart(
        page,
        &(gs_chart){
            "Meters without a reading", dates, {NULL, GS_AXIS_SHARE}, &missing, 1, .height = 230},
        caption);
    if (population->has_season)
        gs_page_chart(page, &(gs_chart){"Typical use", dates, energy, &usual, 1, .height = 230},
                      caption);
    gs_page_end_row(page);
}

void gs_page_data_quality(gs_page *page, const gs_inspection *inspection) {
    const gs_census *census = &inspection->scores.census;
    const gs_population *population = &inspection->own.population;
    const gs_gap_finding gaps = gs_gap_finding_of(inspection->scoring->model->state);
    const double cells =
        (double)census->meters * (double)inspection->scoring->readings.calendar.steps;
    gs_page_section(page, "Data quality");
    gs_page_begin_row(page);
    gs_page_tile(page, gs_percent((double)census->missing / cells).text, "of the readings missing");
    gs_page_tile(page, gs_amount((double)inspection->too_sparse).text,
                 "meters with too few readings to judge");
    gs_page_tile(page, gs_amount((double)census->thieves).text,
                 gs_format(page->pool, "known thieves among %s labelled meters",
                           gs_amount((double)(census->meters - census->unlabelled)).text));
    if (inspection->drift.features)
        gs_page_tile(page,
                     gs_format(page->pool, "%" PRId64 " of %" PRId64, inspection->drift.shifted,
                               inspection->drift.features),
                     "features have drifted since training");
    if (!isnan(gaps.auc))
        gs_page_tile(page, gs_format(page->pool, "%.2f", gaps.auc),
                     "AUC from gaps alone in training (0.5 is none)");
    gs_page_end_row(page);
    if (population->calendar.kind != GS_NAMED_COLUMNS && population->sampled)
        add_population_charts(page, population);
}
