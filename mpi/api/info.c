// What a data set holds, and how sound it is.
#include "mpi/api/model_info.h"
#include "mpi/api/result.h"
#include "mpi/input/labels.h"
#include "mpi/input/survey.h"
#include "mpi/store/file_identity.h"
#include "src/base/numeric.h"

#include <string.h>

static void put_quality(json_t *quality, const gs_survey *survey, const gs_columns *calendar) {
    const struct {
        const char *key;
        int64_t count;
        bool shown_if_none;
    } counts[] = {{"complete_meters", survey->meters.complete, true},
                  {"mostly_missing_meters", survey->meters.mostly_missing, true},
                  {"empty_meters", survey->meters.empty, true},
                  {"all_zero_meters", survey->meters.all_zero, true},
                  {"meters_with_area", survey->meters.with_area, false},
                  {"grouped_meters", survey->meters.grouped, false},
                  {"injected_meters", survey->meters.injected, false},
                  {"zero_readings", survey->readings.zeros, true},
                  {"negative_readings", survey->readings.negatives, true}};
    for (int i = 0; i < GS_COUNT(counts); i++)
        if (counts[i].count || counts[i].shown_if_none)
            gs_put_count(quality, counts[i].key, counts[i].count);
    if (calendar->kind == GS_NAMED_COLUMNS)
        return;
    if (survey->census.missing < survey->census.meters * calendar->steps) {
        gs_put_number(quality, "mean_kwh", survey->mean);
        gs_put_number(quality, "largest_kwh", survey->largest);
    }
    gs_put_count(quality, "thin_steps", survey->thin_steps);
    gs_put_count(quality, "longest_gap", survey->longest_gap);
}

static gs_status describe_data(gs_call *call) {
    gs_source source;
    gs_repairs *repairs = GS_NEW(call->pool, gs_repairs, 1);
    GS_TRY(gs_input_open_counted(call->job, call->pool, &call->options, &call->input, repairs,
                                 &source));
    gs_survey survey;
    GS_TRY(gs_survey_take(call->job, &source, &survey));
    const gs_columns *calendar = &source.calendar;
    gs_put_census(call->result, &survey.census, calendar);
    gs_directory labels;
    GS_TRY(gs_labels_read(call->job, call->pool, &call->options.input, &labels));
    const int64_t inspections = gs_labels_tidy(call->job->comm, &labels).inspections;
    if (inspections)
        gs_put_count(call->result, "inspections", inspections);
    gs_put_text(call->result, "last_column",
                gs_column_name(call->pool, calendar, calendar->steps - 1));
    gs_put_checksum(call->result, "checksum", survey.census.checksum);
    put_quality(gs_put_object(call->result, "quality"), &survey, calendar);
    json_t *counts = gs_put_object(call->result, "repairs");
    for (int kind = 0; kind < GS_REPAIR_KINDS; kind++)
        if (repairs->count[kind])
            gs_put_count(counts, gs_repair_titles[kind].name, repairs->count[kind]);
    return GS_OK;
}

static gs_status info(gs_call *call) {
    gs_job *job = call->job;
    gs_file_identity file = {0};
    if (call->input.path_count)
        GS_TRY(gs_job_agree(
            job, gs_identify_file(call->pool, call->input.paths[0], &file, &job->error)));
    if (!gs_any(job->comm, file.kind && strcmp(file.kind, "data set") != 0))
        return describe_data(call);
    if (call->input.path_count > 1)
        return GS_FAIL_USAGE(&job->error, "info describes one model at a time");
    return gs_describe_model(call, call->input.paths[0], &file);
}

const gs_operation gs_info_operation = {
    .name = "info",
    .groups = GS_INPUT_OPTIONS,
    .run = info,
};
