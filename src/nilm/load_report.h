// The report of `nilm apply`: each appliance's share, and one house's stacked load.
#pragma once

#include "src/nilm/energy.h"
#include "src/nilm/span_chart.h"

// The house that is drawn.
typedef struct {
    const char *name;
    const gs_span_point *points; // [point_count][appliances], of a span of its time
    const gs_energy_day *days;
    int64_t point_count, day_count;
} gs_shown_house;

typedef struct {
    const gs_list *appliances;
    int64_t houses, skipped, step;
    gs_energy total;
    gs_shown_house shown;
} gs_load_report;

gs_text gs_load_report_html(gs_pool *pool, const gs_load_report *report);
