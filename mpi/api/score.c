#include "mpi/api/listing.h"
#include "mpi/api/result.h"
#include "mpi/inspect/evaluation.h"
#include "mpi/report/report.h"

typedef struct {
    const char *output, *report, *group_by;
    gs_visit_plan plan;
    bool dry_run;
} score_options;

#define AT(member) offsetof(score_options, member)

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_TABLE),
    GS_REPORT_OPTION(AT(report)),
    GS_TOP_OPTION(AT(plan.top)),
    {"tariff", GS_REAL, AT(plan.tariff), "PRICE", NULL, 1e-9, 1e9,
     "the price of a kWh; ranks the list by expected recovery"},
    GS_VISIT_COST_OPTION(AT(plan.visit_cost)),
    {"budget", GS_REAL, AT(plan.budget), "AMOUNT", NULL, 0, 1e18,
     "plan only as many visits as this pays for, and explain them all"},
    {"skip-known", GS_FLAG, AT(plan.skip_known),
     .help = "leave meters that are labelled as thieves out of the suspects"},
    {"revisit-after", GS_INT, AT(plan.revisit_days), "DAYS", NULL, 0, 36500,
     "plan no meter that was inspected within so many days (default 180)"},
    {"explore", GS_REAL, AT(plan.explore), "SHARE", NULL, 0, 0.99,
     "draw this share of the visits by lot, to learn how many steal"},
    GS_THEFT_RATE_OPTION(AT(plan.theft_rate)),
    {"group-by", GS_TEXT, AT(group_by), "COLUMN",
     .help =
         "give each group's share of customers, visits and thieves found; a column of --customers"},
    GS_DRY_RUN_OPTION(AT(dry_run)),
    {0},
};

static gs_status check_plan(const gs_visit_plan *plan, const gs_source *readings, gs_error *error) {
    if (plan->budget != GS_UNSET && plan->visit_cost <= 0)
        return GS_FAIL_USAGE(error, "--budget needs a --visit-cost above 0");
    if (plan->visit_cost != GS_UNSET && plan->budget == GS_UNSET && plan->tariff == GS_UNSET)
        return GS_FAIL_USAGE(error, "--visit-cost needs --tariff, --budget or both");
    if (plan->tariff != GS_UNSET && readings->calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL_USAGE(error, "%s: --tariff needs readings in kWh, not a table of features",
                             readings->name);
    return GS_OK;
}

// A list of known thieves alone, or of honest meters alone, measures nothing. Nor do past
// inspections measure a list of who steals now.
static gs_status write_report(gs_call *call, const char *path, const gs_inspection *inspection) {
    gs_comm *comm = call->job->comm;
    const gs_census *census = &inspection->scores.census;
    const gs_evaluated chosen = gs_choose_evaluated(call->pool, comm, &inspection->scores);
    const bool measured = !gs_is_as_of(inspection->scoring->model->recipe) && chosen.total &&
                          census->thieves && census->thieves < census->meters - census->unlabelled;
    const gs_performance performance =
        measured ? gs_measure_evaluated(call->pool, comm, &chosen) : (gs_performance){0};
    return gs_report_write(call->job, path, "Inspection list", inspection,
                           measured ? &performance : NULL);
}

static gs_status score(gs_call *call) {
    gs_job *job = call->job;
    score_options *own = call->own;
    own->plan.seed = (uint64_t)call->options.common.seed;
    gs_scoring *scoring;
    gs_size_estimate estimate;
    if (!call->options.grid.customers && (own->group_by || call->options.grid.carry))
        return GS_FAIL_USAGE(&job->error, "--%s names columns of --customers; give that table too",
                             own->group_by ? "group-by" : "carry");
    call->input.only_size = own->dry_run;
    GS_TRY(gs_call_open_scoring(call, GS_EVERY_METER, &scoring));
    GS_TRY(check_plan(&own->plan, &scoring->readings, &job->error));
    GS_TRY(gs_size_scoring(job, call->pool, &scoring->readings, own->dry_run ? &estimate : NULL));
    if (own->dry_run) {
        gs_put_size_estimate(call->result, &estimate, &scoring->readings.calendar);
        return GS_OK;
    }
    gs_inspection *inspection = GS_NEW(call->pool, gs_inspection, 1);
    GS_TRY(gs_call_score(call, scoring, &own->plan, inspection));
    const gs_census *census = &inspection->scores.census;
    if (own->plan.skip_known && census->unlabelled == census->meters)
        return GS_FAIL_USAGE(&job->error,
                             "%s: --skip-known needs labels, and no meter has one; give the "
                             "inspections with --labels",
                             scoring->readings.name);
    GS_TRY(gs_inspection_rank(job, call->pool, own->report, inspection));
    if (own->group_by)
        GS_TRY(gs_count_groups(job, call->pool, &call->options, own->group_by,
                               &inspection->suspects, inspection->prospect.leads,
                               &inspection->groups));
    GS_TRY(gs_call_add_list(call, inspection, own->output));
    return own->report ? write_report(call, own->report, inspection) : GS_OK;
}

const gs_operation gs_score_operation = {
    .name = "score",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(score_options),
    .run = score,
};
