// The lists of a balance as result tables.
#include "mpi/balance/lists.h"

#include "src/base/numeric.h"

static const gs_result_column LOSS_COLUMNS[] = {{"rank", 0},
                                                {"area", GS_TEXT_CELLS},
                                                {"meters", 0},
                                                {"supplied_kwh", 2},
                                                {"metered_kwh", 2},
                                                {"loss_rate", 6},
                                                {"technical_kwh", 2},
                                                {"unexplained_kwh", 2},
                                                {"uncertainty_kwh", 2},
                                                {"suspects_kwh", 2},
                                                {"misfiled_kwh", 2},
                                                {"steady_kwh", 2},
                                                {"estimated_kwh", 2},
                                                {"days", 2},
                                                {"change_date", GS_TEXT_CELLS},
                                                {"change_kwh_a_day", 2},
                                                {"flagged_meters", 0},
                                                {"finding", GS_TEXT_CELLS},
                                                {"note", GS_TEXT_CELLS}};

static gs_result_cell *put_number(gs_result_cell *cell, double number) {
    cell->number = number;
    return cell + 1;
}

static gs_result_cell *put_text(gs_result_cell *cell, const char *text) {
    cell->text = text;
    return cell + 1;
}

static void fill_area(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cell) {
    const gs_balance_lists *lists = self;
    const gs_listed_area *area = gs_list_entry(&lists->areas, row);
    const gs_area_finding *found = &area->finding;
    cell = put_number(cell, (double)(lists->areas.first + row + 1));
    cell = put_text(cell, area->name);
    cell = put_number(cell, (double)area->meters);
    const double amounts[] = {
        found->supplied_kwh,    found->metered_kwh,     gs_loss_rate(found), found->technical_kwh,
        found->unexplained_kwh, found->uncertainty_kwh, found->suspects_kwh, found->misfiled_kwh,
        found->steady_kwh,      found->estimated_kwh,   found->days};
    for (int i = 0; i < GS_COUNT(amounts); i++)
        cell = put_number(cell, found->days > 0 ? amounts[i] : NAN);
    cell = put_text(cell, gs_date_of_step(pool, &lists->calendar, found->change));
    cell = put_number(cell, found->change_kwh_a_day);
    cell = put_number(cell, (double)area->counts.flagged);
    cell = put_text(cell, gs_area_verdict_names[gs_area_verdict_of(found, area->counts)]);
    put_text(cell, gs_area_note(pool, found, area->counts));
}

gs_result_table gs_losses_table(const gs_balance_lists *lists) {
    return (gs_result_table){"losses",           LOSS_COLUMNS, GS_COUNT(LOSS_COLUMNS),
                             lists->areas.count, lists,        fill_area};
}

static const gs_result_column SUSPECT_COLUMNS[] = {
    GS_FIRST_SUSPECT_COLUMNS, {"area", GS_TEXT_CELLS},    {"likely_area", GS_TEXT_CELLS},
    {"hidden_share", 3},      {"pattern", GS_TEXT_CELLS}, {"misfiled_probability", 3}};

static const char *const PATTERNS[GS_HIDINGS] = {NULL,  "fixed_share", "varying_share",
                                                 "cap", "part_time",   "reads_nothing"};

static const char *note_on(gs_pool *pool, const gs_listed_meter *meter, bool visited) {
    if (!meter->has_area)
        return "it has no area";
    if (meter->supply != GS_SUPPLY_SOUND)
        return meter->supply == GS_SUPPLY_ABSENT ? "its area has no supply"
                                                 : "its area's supply cannot be right";
    if (gs_is_misfiled(&meter->finding))
        return gs_misfiled_note(pool, gs_listed_likely_area(meter));
    if (meter->caught_day)
        return gs_format(pool, "this theft was found on %s",
                         gs_format_time((int64_t)meter->caught_day * GS_DAY, false).text);
    return meter->flagged || visited ? "a lead and not proof" : NULL;
}

static void fill_meter(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cell) {
    const gs_balance_lists *lists = self;
    const gs_listed_meter *meter = gs_list_entry(&lists->meters, row);
    const gs_meter_finding *found = &meter->finding, none = gs_no_finding();
    const bool sound = meter->supply == GS_SUPPLY_SOUND;
    const gs_meter_finding *theft = sound && gs_is_suspect(found) ? found : &none;
    const bool planned = lists->plan.visit_cost != GS_UNSET;
    const bool visited = planned && meter->recovery > 0;
    cell = put_number(cell, (double)(lists->meters.first + row + 1));
    cell = put_text(cell, meter->texts);
    cell = put_number(cell, sound ? gs_probability_of(found->log_odds) : NAN);
    cell = put_number(cell, meter->flagged);
    cell = put_number(cell, planned ? (double)visited : NAN);
    cell = put_number(cell, meter->recovery);
    cell = put_text(cell, gs_date_of_step(pool, &lists->calendar, theft->onset));
    cell = put_number(cell, theft->hidden_kwh);
    cell = put_text(cell, gs_loss_reason(pool, &lists->calendar, theft));
    cell = put_text(cell, gs_hiding_reason(pool, &lists->calendar, theft));
    cell = put_text(cell, NULL);
    cell = put_text(cell, note_on(pool, meter, visited));
    cell = put_text(cell, gs_listed_area_of(meter));
    cell = put_text(cell, gs_listed_likely_area(meter));
    cell = put_number(cell, theft->hidden_share);
    cell = put_text(cell, PATTERNS[theft->hiding]);
    put_number(cell, gs_probability_of(found->misfiled_log_odds));
}

gs_result_table gs_balance_suspects_table(const gs_balance_lists *lists) {
    return (gs_result_table){"suspects",          SUSPECT_COLUMNS, GS_COUNT(SUSPECT_COLUMNS),
                             lists->meters.count, lists,           fill_meter};
}
