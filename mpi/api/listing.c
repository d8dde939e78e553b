#include "mpi/api/listing.h"

#include "mpi/api/result.h"
#include "mpi/inspect/suspects_table.h"
#include "mpi/report/report.h"
#include "src/base/numeric.h"

#include <math.h>

enum { SHOWN = 10 };

gs_status gs_call_open_model(gs_call *call, gs_model **model) {
    const gs_state *state;
    GS_TRY(gs_call_model(call, &state));
    GS_TRY(gs_model_open(call->job, call->pool, &call->options, call->model_name, state, model));
    gs_put_checksum(call->result, "checksum", (*model)->checksum);
    return GS_OK;
}

gs_status gs_call_open_scoring(gs_call *call, gs_scoring **scoring) {
    gs_model *model;
    GS_TRY(gs_call_open_model(call, &model));
    return gs_scoring_open_input(call->job, call->pool, model, &call->input, scoring);
}

static void put_drift(gs_call *call, const gs_drift *drift, const gs_columns *columns) {
    gs_warn(call->job, gs_drift_warning(call->pool, drift, columns));
    json_t *object = gs_put_object(call->result, "drift");
    gs_put_flag(object, "drifted", drift->drifted);
    gs_put_count(object, "features", drift->features);
    gs_put_count(object, "shifted", drift->shifted);
    json_t *names = gs_put_array(object, "most_shifted");
    for (int i = 0; i < gs_min(drift->shifted, GS_NAMED_SHIFTS); i++)
        json_array_append_new(
            names, json_string(gs_column_name(call->pool, columns, drift->most_shifted[i])));
}

gs_status gs_call_score(gs_call *call, gs_scoring *scoring, const gs_visit_plan *plan,
                        gs_inspection *inspection) {
    GS_TRY(gs_inspection_score(call->job, call->pool, scoring, NULL, plan, inspection));
    gs_note_input(call, &inspection->scores.census, &scoring->readings.calendar);
    if (inspection->drift.features)
        put_drift(call, &inspection->drift, &scoring->model->columns);
    return GS_OK;
}

static void put_head(gs_call *call, const gs_inspection *inspection, json_t *rows) {
    const gs_leads head = gs_leads_head(call->pool, call->job->comm, &inspection->own, SHOWN);
    for (const gs_lead *lead = head.leads; lead < head.leads + head.count; lead++) {
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "meter_id", lead->id);
        gs_put_number(row, "probability", lead->probability);
        gs_put_text(row, "reason", lead->reasons.sentence[0]);
        gs_put_flag(row, "reason_from_model", lead->from_model);
    }
}

gs_status gs_call_add_list(gs_call *call, const gs_inspection *inspection, const char *path) {
    gs_warn(call->job, gs_training_meters_warning(call->pool, inspection));
    GS_TRY(
        gs_call_add_table(call, gs_suspects_table(call->pool, call->job->comm, inspection), path));
    const gs_prospect *prospect = &inspection->prospect;
    const int64_t visits = inspection->suspects.visits;
    json_t *object = gs_put_object(call->result, "inspection");
    gs_put_count(object, "suspects", prospect->leads);
    json_object_set_new(object, "visits", visits == GS_UNSET ? json_null() : json_integer(visits));
    gs_put_number(object, "planned_recovery", inspection->suspects.planned_recovery);
    gs_put_number(object, "expected_thieves", prospect->thieves);
    gs_put_number(object, "expected_unbilled_kwh", prospect->unbilled_kwh);
    gs_put_number(object, "expected_recovery", prospect->leads ? prospect->recovery : NAN);
    gs_put_text(object, "caution", GS_CAUTION);
    put_head(call, inspection, gs_put_array(object, "first"));
    return GS_OK;
}
