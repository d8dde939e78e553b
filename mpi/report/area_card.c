#include "mpi/report/area_card.h"

#include "src/base/numeric.h"
#include "src/base/order.h"

#include <inttypes.h>
#include <string.h>

// A point is a day or, in a long period, several. Only a few days are shown step by step.
static int64_t steps_a_point(const gs_columns *calendar) {
    const int64_t a_day = calendar->kind == GS_STEP_SECONDS ? GS_DAY / calendar->step_seconds : 1;
    const int64_t unit = a_day > 1 && calendar->steps >= 14 * a_day ? a_day : 1;
    return gs_ceil_div(calendar->steps, unit * GS_CARD_POINTS) * unit;
}

static void take_points(const gs_columns *calendar, const float *const *series,
                        gs_area_card *card) {
    const int64_t run = steps_a_point(calendar);
    for (int64_t first = 0; first < calendar->steps; first += run, card->points++) {
        double kwh[GS_CARD_LINES] = {0}, days = 0;
        for (int64_t t = first; t < gs_min(first + run, calendar->steps); t++) {
            if (isnan(series[GS_CARD_METERED][t]))
                continue;
            days += (double)(gs_step_time(calendar, t + 1) - gs_step_time(calendar, t)) / GS_DAY;
            for (int line = 0; line < GS_CARD_LINES; line++)
                kwh[line] += series[line][t];
        }
        card->time[card->points] = (double)gs_step_time(calendar, first);
        for (int line = 0; line < GS_CARD_LINES; line++)
            card->kwh_a_day[line][card->points] = days > 0 ? kwh[line] / days : NAN;
    }
}

static void take_suspects(const gs_area_set *set, const gs_area_entry *entry, gs_area_card *card) {
    GS_SCRATCH(scratch);
    gs_keyed *order = GS_NEW(scratch, gs_keyed, entry->meter_count);
    int64_t count = 0;
    for (int64_t i = 0; i < entry->meter_count; i++) {
        const gs_meter_finding *found = &entry->meters[i].finding;
        if (gs_is_suspect(found) && !gs_is_misfiled(found))
            order[count++] = (gs_keyed){
                gs_falling_key(gs_probability_of(found->log_odds) * found->hidden_kwh), i};
    }
    gs_sort_keyed(order, count);
    for (; card->suspects < gs_min(count, GS_CARD_SUSPECTS); card->suspects++) {
        const gs_area_meter *meter = &entry->meters[order[card->suspects].index];
        card->suspect[card->suspects].finding = meter->finding;
        strncpy(card->suspect[card->suspects].id, gs_area_meter_id(set, meter), GS_ID_BYTES - 1);
    }
}

void gs_area_card_fill(const gs_area_set *set, const gs_area_entry *entry, const gs_priors *priors,
                       gs_area_card *card) {
    GS_SCRATCH(scratch);
    const gs_area area = gs_area_set_load(scratch, set, entry, 0);
    const int64_t steps = set->calendar.steps;
    gs_balance result = {.meters = GS_NEW(scratch, gs_meter_finding, area.meters),
                         .metered = GS_NEW(scratch, float, steps),
                         .technical = GS_NEW(scratch, float, steps),
                         .hidden = GS_NEW(scratch, float, steps)};
    gs_balance_area(&area, priors, GS_FIT_FULLY, &result);
    take_points(&set->calendar,
                (const float *[]){area.supply, result.metered, result.technical, result.hidden},
                card);
    take_suspects(set, entry, card);
}

static void add_charts(gs_page *page, const gs_area_card *card, const gs_area_finding *area,
                       const gs_columns *calendar) {
    const int64_t points = card->points;
    const double *time = card->time, *supply = card->kwh_a_day[GS_CARD_SUPPLY];
    const double *metered = card->kwh_a_day[GS_CARD_METERED];
    const double *technical = card->kwh_a_day[GS_CARD_TECHNICAL];
    double loss[GS_CARD_POINTS], explained[GS_CARD_POINTS];
    for (int64_t i = 0; i < points; i++) {
        loss[i] = supply[i] - metered[i];
        explained[i] = technical[i] + card->kwh_a_day[GS_CARD_HIDDEN][i];
    }
    const gs_line use[] = {{"supplied", time, supply, points, GS_LINE_THIN, 0},
                           {"metered", time, metered, points, GS_LINE_THIN, 2}};
    const gs_line losses[] = {{"lost", time, loss, points, GS_LINE_THIN, 0},
                              {"technical and suspects", time, explained, points, GS_LINE_THIN, 1},
                              {"technical", time, technical, points, GS_LINE_GUIDE}};
    gs_chart chart = {"Supply and metered use",
                      {.kind = GS_AXIS_TIME},
                      {"kWh a day"},
                      use,
                      GS_COUNT(use),
                      .width = 480,
                      .height = 260};
    gs_page_begin_row(page);
    gs_page_chart(page, &chart, NULL);
    chart.title = "The loss, and the suspects' share";
    chart.lines = losses;
    chart.line_count = GS_COUNT(losses);
    if (area->change >= 0) {
        chart.mark = area->change_kwh_a_day > 0 ? "rise" : "fall";
        chart.mark_x = (double)gs_step_time(calendar, area->change);
    }
    gs_page_chart(page, &chart, NULL);
    gs_page_end_row(page);
}

static void add_suspects(gs_page *page, const gs_area_card *card, const gs_columns *calendar) {
    for (int64_t i = 0; i < card->suspects; i++) {
        const gs_meter_finding *found = &card->suspect[i].finding;
        gs_page_text(page, "Meter %s, probability %s, %s kWh: %s; %s.", card->suspect[i].id,
                     gs_percent(fmin(0.99, gs_probability_of(found->log_odds))).text,
                     gs_amount(found->hidden_kwh).text, gs_loss_reason(page->pool, calendar, found),
                     gs_hiding_reason(page->pool, calendar, found));
    }
}

void gs_page_area_card(gs_page *page, const gs_area_card *card, const gs_listed_area *area,
                       const gs_columns *calendar) {
    const gs_area_finding *found = &area->finding;
    gs_page_section(page, gs_format(page->pool, "%" PRId64 ". %s", card->position + 1, area->name));
    gs_page_text(page,
                 "%" PRId64 " meters. Of %s kWh supplied, %s is technical loss and %s is "
                 "unexplained, give or take %s. Its meters are expected to hide %s.",
                 area->meters, gs_amount(found->supplied_kwh).text,
                 gs_amount(found->technical_kwh).text, gs_amount(found->unexplained_kwh).text,
                 gs_amount(found->uncertainty_kwh).text, gs_amount(found->suspects_kwh).text);
    const char *note = gs_area_note(page->pool, found, area->counts);
    if (note)
        gs_page_text(page, "Note: %s.", note);
    add_charts(page, card, found, calendar);
    add_suspects(page, card, calendar);
}
