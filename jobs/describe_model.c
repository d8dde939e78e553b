#include "jobs/describe_model.h"

#include "jobs/result.h"
#include "mpi/model/model.h"
#include "mpi/store/file_identity.h"
#include "mpi/store/state_file.h"
#include "src/page/escape.h"

#include <inttypes.h>
#include <string.h>

// Prints the group's single values, and returns them.
static json_t *describe_values(gs_call *call, const gs_state *group, const char *prefix) {
    json_t *values = json_object();
    for (const gs_state *part = group ? group->first_child : NULL; part; part = part->next) {
        const char *text = NULL;
        gs_error other_type;
        int64_t whole;
        double real;
        if (gs_state_get_text(group, part->name, &text, &other_type) == GS_OK) {
            json_object_set_new(values, part->name, json_string(text));
        } else if (!gs_state_get_int(group, part->name, 0, INT64_MAX, &whole, &other_type)) {
            text = gs_format(call->pool, "%" PRId64, whole);
            json_object_set_new(values, part->name, json_integer(whole));
        } else if (gs_state_get_real(group, part->name, &real, &other_type) == GS_OK) {
            text = gs_format(call->pool, "%.4f", real);
            json_object_set_new(values, part->name, json_real(real));
        } else {
            continue;
        }
        gs_print(call->job, "  %-24s %s",
                 gs_format(call->pool, "%s%s", prefix, gs_printable(call->pool, part->name)),
                 gs_printable(call->pool, text));
    }
    return values;
}

static void describe_section(gs_call *call, const char *title, const char *key,
                             const gs_state *group, const char *prefix) {
    if (!group)
        return;
    gs_print(call->job, "%s:", title);
    json_object_set_new(call->result, key, describe_values(call, group, prefix));
}

static gs_status describe_theft_model(gs_call *call, const char *path, const gs_state *state) {
    gs_model *model;
    GS_TRY(gs_model_open(call->job, call->pool, &call->options, path, state, &model));
    gs_columns calendar;
    GS_TRY(gs_error_within(
        &call->job->error,
        gs_columns_load(call->pool, gs_state_find(gs_state_find(state, "training"), "calendar"),
                        &calendar, &call->job->error),
        path));
    gs_print(call->job, "  %-24s %.4f\n  %-24s %s", "threshold", model->threshold, "learned on",
             gs_columns_describe(call->pool, &calendar));
    json_object_set_new(call->result, "threshold", json_real(model->threshold));
    json_object_set_new(call->result, "steps", json_integer(calendar.steps));
    return GS_OK;
}

gs_status gs_describe_model(gs_call *call, const char *path) {
    gs_file_identity file;
    GS_TRY(gs_job_agree(call->job, gs_identify_file(call->pool, path, &file, &call->job->error)));
    const char *kind = file.kind;
    kind = kind && !strcmp(kind, "checkpoint") ? kind : "model";
    gs_state *state;
    GS_TRY(gs_state_read(call->job, call->pool, path, kind, &state));
    const uint64_t checksum = file.checksum;
    gs_print(call->job, "%s: a %s, checksum %s", path, kind, gs_format_checksum(checksum).text);
    json_object_set_new(call->result, "kind", json_string(kind));
    gs_result_checksum(call, checksum);
    json_object_update_new(call->result, describe_values(call, state, ""));
    if (gs_state_find(state, "known_meters"))
        GS_TRY(describe_theft_model(call, path, state));
    const gs_state *training = gs_state_find(state, "training");
    if (training) {
        gs_print(call->job, "Training data:");
        json_object_update_new(call->result, describe_values(call, training, ""));
    }
    describe_section(call, "Held-out figures", "metrics", gs_state_find(training, "metrics"), "");
    describe_section(call, "Options", "model_options", gs_state_find(state, "options"), "--");
    describe_section(call, "It belongs to", "run", gs_state_find(state, "identity"), "");
    return GS_OK;
}
