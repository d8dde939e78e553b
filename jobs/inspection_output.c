#include "jobs/inspection_output.h"

#include "jobs/figures.h"
#include "jobs/result.h"
#include "src/base/numeric.h"
#include "src/page/escape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SHOWN = 10 };

void gs_warn(const gs_call *call, const char *warning) {
    if (warning)
        gs_print(call->job, "Warning: %s\n", warning);
}

static void report_drift(gs_call *call, const gs_drift *drift, const gs_columns *columns) {
    if (!drift->features)
        return;
    gs_warn(call, gs_drift_warning(call->pool, drift, columns));
    json_t *names = json_array();
    for (int i = 0; i < gs_min(drift->shifted, GS_NAMED_SHIFTS); i++)
        json_array_append_new(
            names, json_string(gs_column_name(call->pool, columns, drift->most_shifted[i])));
    json_object_set_new(call->result, "drift",
                        json_pack("{sb sI sI so}", "drifted", drift->drifted, "features",
                                  (json_int_t)drift->features, "shifted",
                                  (json_int_t)drift->shifted, "most_shifted", names));
}

gs_status gs_score_input(gs_call *call, gs_scoring *scoring, const gs_visit_plan *plan,
                         gs_inspection *inspection) {
    GS_TRY(gs_inspection_score(call->job, call->pool, scoring, NULL, plan, inspection));
    gs_report_census(call, &inspection->scores.census, &scoring->readings.calendar);
    report_drift(call, &inspection->drift, &scoring->model->columns);
    return GS_OK;
}

static void print_list(gs_call *call, const gs_inspection *inspection) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const gs_leads head = gs_leads_head(pool, job->comm, &inspection->own, SHOWN);
    int width = (int)strlen("meter");
    for (int64_t i = 0; i < head.count; i++)
        width = (int)gs_max(width, (int64_t)strlen(gs_printable(pool, head.leads[i].id)));
    if (head.count)
        gs_print(job, "rank  probability  %-*s  main reason", width, "meter");
    for (const gs_lead *lead = head.leads; lead < head.leads + head.count; lead++)
        gs_print(job, "%4" PRId64 "  %-11.3f  %-*s  %s", lead->position + 1, lead->probability,
                 width, gs_printable(pool, lead->id),
                 gs_printable(pool, lead->reasons.sentence[0]));
    if (head.count && !head.leads->from_model)
        gs_print(job, "Where the model gives no reason, the reasons come from the readings alone.");
    gs_print(job, "\n%s", GS_CAUTION);
}

static const char *word_recovery(gs_pool *pool, double recovery) {
    return isnan(recovery)
               ? ""
               : gs_format(pool, ", and a net recovery of %s", gs_amount(recovery).text);
}

static void report_prospect(gs_call *call, const gs_inspection *inspection) {
    const gs_prospect *prospect = &inspection->prospect;
    const int64_t visits = inspection->suspects.visits;
    if (visits != GS_UNSET)
        gs_print(call->job, "The plan has %" PRId64 " visits%s.", visits,
                 word_recovery(call->pool, inspection->suspects.planned_recovery));
    if (prospect->leads)
        gs_print(call->job, "Of the first %" PRId64 " suspects, expect %.0f to be thieves%s.",
                 prospect->leads, prospect->thieves, word_recovery(call->pool, prospect->recovery));
    json_object_set_new(
        call->result, "inspection",
        json_pack("{sI so so sf sf so ss}", "suspects", (json_int_t)prospect->leads, "visits",
                  visits == GS_UNSET ? json_null() : json_integer(visits), "planned_recovery",
                  gs_json_number(inspection->suspects.planned_recovery), "expected_thieves",
                  prospect->thieves, "expected_unbilled_kwh", prospect->unbilled_kwh,
                  "expected_recovery", gs_json_number(prospect->leads ? prospect->recovery : NAN),
                  "caution", GS_CAUTION));
}

void gs_tell_of_list(gs_call *call, const gs_inspection *inspection) {
    print_list(call, inspection);
    report_prospect(call, inspection);
}
