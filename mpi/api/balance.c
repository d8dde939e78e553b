#include "mpi/api/result.h"
#include "mpi/balance/balances.h"
#include "mpi/grid/meter_tables.h"
#include "mpi/grid/present_balance.h"
#include "mpi/report/balance_report.h"
#include "src/evidence/lead.h"

enum { SHOWN = 10 };

typedef struct {
    const char *output, *suspects, *report;
    gs_balance_plan plan;
} balance_options;

#define AT(member) offsetof(balance_options, member)

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_TABLE),
    {"suspects", GS_OUTPUT_PATH, AT(suspects), "FILE",
     .help = "also list the meters, most suspect first", .writes = GS_WRITES_TABLE},
    GS_REPORT_OPTION(AT(report)),
    {"threshold", GS_REAL, AT(plan.threshold), "P", "0.5", 0.05, 1,
     "the probability from which a meter is flagged"},
    {"tariff", GS_REAL, AT(plan.tariff), "PRICE", NULL, 1e-9, 1e9,
     "the price of a kWh; ranks the meters by expected recovery"},
    GS_VISIT_COST_OPTION(AT(plan.visit_cost)),
    {0},
};

static gs_status check_options(const gs_call *call, gs_error *error) {
    const gs_balance_plan *plan = &((const balance_options *)call->own)->plan;
    const gs_grid_options *grid = &call->options.grid;
    if (!grid->supply)
        return GS_FAIL_USAGE(error, "give what each area was supplied with --supply FILE");
    if (plan->visit_cost != GS_UNSET && plan->tariff == GS_UNSET)
        return GS_FAIL_USAGE(error, "--visit-cost needs --tariff");
    if (grid->alarms || grid->categories || grid->holidays)
        gs_say(call->job, "a balance takes every meter and every day, and uses no --alarms, "
                          "--categories or --holidays");
    return GS_OK;
}

static void put_totals(gs_call *call, const gs_balance_totals *totals, const gs_columns *calendar) {
    json_t *result = call->result;
    gs_put_count(result, "meters", totals->meters);
    gs_put_count(result, "areas", totals->areas);
    gs_put_count(result, "steps", calendar->steps);
    gs_put_text(result, "period", gs_columns_describe(call->pool, calendar));
    gs_put_number(result, "supplied_kwh", totals->supplied_kwh);
    gs_put_number(result, "metered_kwh", totals->metered_kwh);
    gs_put_number(result, "loss_rate", 1 - totals->metered_kwh / totals->supplied_kwh);
    gs_put_number(result, "technical_kwh", totals->technical_kwh);
    gs_put_number(result, "unexplained_kwh", totals->unexplained_kwh);
    gs_put_count(result, "flagged", totals->flagged);
    gs_put_number(result, "flagged_kwh", totals->flagged_kwh);
    gs_put_count(result, "misfiled", totals->misfiled);
    json_t *findings = gs_put_object(result, "findings");
    for (int verdict = 0; verdict < GS_AREA_VERDICTS; verdict++)
        gs_put_count(findings, gs_area_verdict_names[verdict], totals->verdicts[verdict]);
    gs_put_text(result, "caution", GS_CAUTION);
    gs_warn(call->job, gs_bad_supply_warning(call->pool, totals));
}

static void put_heads(gs_call *call, const gs_balance_lists *lists) {
    gs_pool *pool = call->pool;
    const gs_list_run areas = gs_list_head(pool, call->job->comm, &lists->areas, SHOWN);
    json_t *rows = gs_put_array(call->result, "first_areas");
    for (int64_t i = 0; i < areas.count; i++) {
        const gs_listed_area *area = gs_list_entry(&areas, i);
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "area", area->name);
        gs_put_number(row, "loss_rate", gs_loss_rate(&area->finding));
        gs_put_number(row, "unexplained_kwh", area->finding.unexplained_kwh);
        gs_put_text(row, "finding", gs_area_summary(pool, &area->finding, area->counts));
    }
    const gs_list_run meters = gs_list_head(pool, call->job->comm, &lists->meters, SHOWN);
    rows = gs_put_array(call->result, "first_suspects");
    for (int64_t i = 0; i < meters.count; i++) {
        const gs_listed_meter *meter = gs_list_entry(&meters, i);
        if (!meter->flagged)
            continue;
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "meter_id", meter->texts);
        gs_put_text(row, "area", gs_listed_area_of(meter));
        gs_put_number(row, "probability", gs_probability_of(meter->finding.log_odds));
        gs_put_text(row, "reason", gs_loss_reason(pool, &lists->calendar, &meter->finding));
    }
}

static gs_status gather(gs_call *call, gs_pool *pool, gs_area_set *set, const char **name) {
    GS_SCRATCH(scratch);
    gs_source readings;
    GS_TRY(gs_input_open(call->job, scratch, &call->options, &call->input, &readings));
    if (call->options.grid.areas)
        GS_TRY(gs_areas_join(call->job, scratch, &call->options, &readings));
    *name = gs_format(pool, "%s", readings.name);
    return gs_area_set_gather(call->job, pool, &call->options, &readings, set);
}

static gs_status balance(gs_call *call) {
    GS_SCRATCH(scratch);
    gs_job *job = call->job;
    const balance_options *own = call->own;
    GS_TRY(check_options(call, &job->error));
    gs_area_set set;
    gs_priors priors;
    const char *name;
    GS_TRY(gather(call, scratch, &set, &name));
    GS_TRY(gs_balance_areas(job, &set, &priors));
    GS_TRY(gs_mark_caught_thieves(job, &call->options, &set));
    const gs_balance_lists *lists = gs_balance_lists_make(call->pool, job->comm, &set, &own->plan);
    const gs_balance_totals totals = gs_balance_totals_of(job->comm, lists);
    if (totals.verdicts[GS_AREA_NO_SUPPLY] == totals.areas)
        return GS_FAIL(&job->error,
                       "%s: no area has both a supply and readings at any one step; check for "
                       "empty columns, and the dates",
                       call->options.grid.supply);
    put_totals(call, &totals, &set.calendar);
    put_heads(call, lists);
    GS_TRY(gs_call_add_table(call, gs_losses_table(lists), own->output));
    GS_TRY(gs_call_add_table(call, gs_balance_suspects_table(lists), own->suspects));
    if (!own->report)
        return GS_OK;
    return gs_balance_report_write(job, own->report, name, &set, &priors, lists);
}

const gs_operation gs_balance_operation = {
    .name = "balance",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(balance_options),
    .run = balance,
};
