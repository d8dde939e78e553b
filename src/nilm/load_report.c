#include "src/nilm/load_report.h"

#include "src/base/calendar.h"
#include "src/nilm/power.h"
#include "src/page/page.h"

enum { HOURS_A_DAY = 24 };

static void add_shares(gs_page *page, const gs_list *appliances, const gs_energy *energy) {
    const char *names[GS_MOST_APPLIANCES + 1] = {0};
    double kwh[GS_MOST_APPLIANCES + 1], shares[GS_MOST_APPLIANCES + 1] = {0};
    const int count = appliances->count + 1;
    for (int a = 0; a < count; a++) {
        names[a] = a < appliances->count ? appliances->items[a] : "other";
        kwh[a] = a < appliances->count ? energy->kwh[a] : gs_other_kwh(energy);
        shares[a] = kwh[a] / energy->mains_kwh;
    }
    gs_page_bars(page, names, shares, count);
    gs_page_begin_table(page, GS_CELLS("Appliance", "kWh", "kWh a day", "Share"));
    for (int a = 0; a < count; a++)
        gs_page_table_row(page, GS_CELLS(names[a], gs_amount(kwh[a]).text,
                                         gs_amount(kwh[a] * HOURS_A_DAY / energy->hours).text,
                                         gs_percent(shares[a]).text));
    gs_page_end_table(page);
}

// Each day is a bar: two points at its height, and a gap.
static gs_chart chart_days(gs_pool *pool, const gs_list *appliances, const gs_shown_house *house) {
    enum { POINTS = 3, BAR_SECONDS = GS_DAY * 9 / 10 };
    const int64_t count = POINTS * house->day_count, layers = 1 + appliances->count;
    double *times = GS_NEW(pool, double, count), *values = GS_NEW(pool, double, count *layers);
    for (int64_t i = 0; i < count; i++) {
        const gs_energy_day *day = &house->days[i / POINTS];
        times[i] = (double)(day->midnight + (i % POINTS ? BAR_SECONDS : 0));
        for (int layer = 0; layer < layers; layer++) {
            const double kwh = layer ? day->energy.kwh[layer - 1] : day->energy.mains_kwh;
            values[i * layers + layer] = i % POINTS == POINTS - 1 ? NAN : kwh;
        }
    }
    return gs_stacked_chart(pool, appliances, times, values, count, "kWh");
}

static gs_energy energy_of(const gs_shown_house *house) {
    gs_energy sum = {0};
    for (const gs_energy_day *day = house->days; day < house->days + house->day_count; day++) {
        sum.hours += day->energy.hours;
        sum.mains_kwh += day->energy.mains_kwh;
        for (int a = 0; a < GS_MOST_APPLIANCES; a++)
            sum.kwh[a] += day->energy.kwh[a];
    }
    return sum;
}

static void add_house(gs_page *page, const gs_load_report *report) {
    const gs_shown_house *house = &report->shown;
    gs_page_section(page, gs_format(page->pool, "House %s", house->name));
    if (report->houses > 1) {
        const gs_energy own = energy_of(house);
        gs_page_text(page, "This is the first house. To see another, apply the model to it alone, "
                           "or choose it with --home.");
        add_shares(page, report->appliances, &own);
    }
    const gs_chart span =
        gs_stacked_span(page->pool, report->appliances, house->points, house->point_count);
    const gs_chart days = chart_days(page->pool, report->appliances, house);
    gs_page_chart(page, &span, "The load, step by step. --svg-from and --svg-to choose the span.");
    gs_page_chart(page, &days, "The energy of each day. Time without readings is left out.");
}

gs_text gs_load_report_html(gs_pool *pool, const gs_load_report *report) {
    const gs_energy *total = &report->total;
    gs_page page = gs_page_create(pool);
    gs_page_section(&page, "Shares of the energy");
    gs_page_begin_row(&page);
    gs_page_tile(&page, gs_amount((double)report->houses).text,
                 report->houses == 1 ? "house" : "houses");
    gs_page_tile(&page, gs_amount(total->hours / HOURS_A_DAY).text, "days of readings in all");
    gs_page_tile(&page, gs_amount(total->mains_kwh).text, "kWh through the mains");
    gs_page_tile(&page, gs_percent(1 - gs_other_kwh(total) / total->mains_kwh).text,
                 "is explained by these appliances");
    gs_page_end_row(&page);
    if (report->skipped)
        gs_page_warning(&page, gs_format(pool, "Left out for want of usable readings: %s house(s).",
                                         gs_amount((double)report->skipped).text));
    if (report->step >= GS_COARSE_STEP)
        gs_page_warning(&page, "Steps this long blur short runs, such as a kettle's or a "
                               "microwave's, so their shares are rough.");
    add_shares(&page, report->appliances, total);
    add_house(&page, report);
    return gs_page_finish(&page, "Load disaggregation",
                          gs_format(pool, "Estimates from the mains alone, in steps of %s s.",
                                    gs_amount((double)report->step).text));
}
