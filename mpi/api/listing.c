#include "mpi/api/listing.h"

#include "mpi/api/result.h"
#include "mpi/inspect/suspects_table.h"
#include "mpi/model/level_check.h"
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

gs_status gs_call_open_scoring(gs_call *call, unsigned kinds, gs_scoring **scoring) {
    gs_model *model;
    GS_TRY(gs_call_open_model(call, &model));
    return gs_scoring_open_input(call->job, call->pool, model, &call->input, kinds, scoring);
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
    gs_warn(call->job, gs_level_warning(call->pool, inspection->scores.level_factor));
    gs_warn(call->job, gs_trust_warning(call->pool, &inspection->trust));
    if (inspection->trust.learned_from == GS_FROM_INSPECTIONS &&
        !gs_label_table(&call->options.input))
        gs_warn(call->job, "Without --labels, the list does not know which thefts have been ended, "
                           "or who was inspected lately.");
    gs_put_trust(call->result, &inspection->trust);
    return GS_OK;
}

static void put_head(gs_call *call, const gs_inspection *inspection, json_t *rows) {
    const gs_leads head = gs_leads_head(call->pool, call->job->comm, &inspection->own, SHOWN);
    for (const gs_lead *lead = head.leads; lead < head.leads + head.count; lead++) {
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "meter_id", lead->id);
        gs_put_number(row, "probability", lead->probability);
        gs_put_number(row, "expected_recovery",
                      gs_trust_promises(&inspection->trust) ? lead->recovery : NAN);
        gs_put_text(row, "reason", lead->reasons.sentence[0]);
        gs_put_flag(row, "reason_from_model", lead->from_model);
    }
}

static void put_groups(json_t *rows, const gs_named_counts *groups) {
    static const char *const keys[] = {[GS_GROUP_CUSTOMERS] = "customers",
                                       [GS_GROUP_VISITS] = "visits",
                                       [GS_GROUP_INSPECTED] = "inspected",
                                       [GS_GROUP_THIEVES] = "thieves_found"};
    GS_SCRATCH(scratch);
    for (int64_t g = 0; g < groups->count; g++) {
        json_t *row = gs_append_object(rows);
        gs_put_text(row, "group", groups->items[g].name);
        for (int c = 0; c < GS_COUNT(keys); c++) {
            gs_put_count(row, keys[c], groups->items[g].counts[c]);
            gs_put_number(row, gs_format(scratch, "share_of_%s", keys[c]),
                          gs_group_share(groups, g, c));
        }
    }
}

gs_status gs_call_add_list(gs_call *call, const gs_inspection *inspection, const char *path) {
    gs_warn(call->job, gs_training_meters_warning(call->pool, inspection));
    gs_result_table table;
    GS_TRY(gs_suspects_table(call->job, call->pool, inspection, &table));
    GS_TRY(gs_call_add_table(call, table, path));
    const gs_prospect *prospect = &inspection->prospect;
    const gs_suspects *suspects = &inspection->suspects;
    const bool promises = gs_trust_promises(&inspection->trust);
    json_t *object = gs_put_object(call->result, "inspection");
    gs_put_count(object, "suspects", prospect->leads);
    json_object_set_new(object, "visits",
                        suspects->visits == GS_UNSET ? json_null()
                                                     : json_integer(suspects->all_visits));
    gs_put_count(object, "random_visits", suspects->drawn);
    gs_put_number(object, "planned_recovery", promises ? suspects->planned_recovery : NAN);
    gs_put_number(object, "expected_thieves", promises ? prospect->thieves : NAN);
    gs_put_number(object, "expected_unbilled_kwh", promises ? prospect->unbilled_kwh : NAN);
    gs_put_number(object, "expected_recovery",
                  promises && prospect->leads ? prospect->recovery : NAN);
    gs_put_text(object, "caution", GS_CAUTION);
    put_head(call, inspection, gs_put_array(object, "first"));
    if (inspection->groups.count)
        put_groups(gs_put_array(object, "groups"), &inspection->groups);
    return GS_OK;
}
