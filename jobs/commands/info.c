#include "jobs/describe_model.h"
#include "jobs/result.h"
#include "mpi/input/input.h"
#include "mpi/input/survey.h"
#include "mpi/store/file_identity.h"
#include "mpi/store/state_file.h"

#include <inttypes.h>
#include <string.h>

// Prints a count, with its share of `whole` unless that is 0, and adds it to the result's quality.
static void report(gs_call *call, const char *key, const char *title, int64_t count,
                   int64_t whole) {
    const char *share =
        whole ? gs_format(call->pool, "  %5.1f%%", 100.0 * (double)count / (double)whole) : "";
    gs_print(call->job, "%-36s %12" PRId64 "%s", title, count, share);
    if (key)
        json_object_set_new(json_object_get(call->result, "quality"), key, json_integer(count));
}

static void report_level(gs_call *call, const char *key, const char *title, double value) {
    gs_print(call->job, "%-36s %12.6g", title, value);
    json_object_set_new(json_object_get(call->result, "quality"), key, gs_json_number(value));
}

static void report_meters(gs_call *call, const gs_survey *survey) {
    const int64_t meters = survey->census.meters;
    report(call, NULL, "meters", meters, 0);
    report(call, NULL, "  thieves", survey->census.thieves, meters);
    report(call, NULL, "  unlabelled", survey->census.unlabelled, meters);
    report(call, "complete_meters", "  with nothing missing", survey->meters.complete, meters);
    report(call, "mostly_missing_meters", "  with over half missing", survey->meters.mostly_missing,
           meters);
    report(call, "empty_meters", "  with everything missing", survey->meters.empty, meters);
    report(call, "all_zero_meters", "  zero throughout", survey->meters.all_zero, meters);
    if (survey->meters.with_area)
        report(call, "meters_with_area", "  with an area", survey->meters.with_area, meters);
    if (survey->meters.grouped)
        report(call, "grouped_meters", "  in a group", survey->meters.grouped, meters);
    if (survey->meters.injected)
        report(call, "injected_meters", "  with injected theft", survey->meters.injected, meters);
}

static void report_values(gs_call *call, const gs_survey *survey, const gs_columns *calendar) {
    const bool features = calendar->kind == GS_NAMED_COLUMNS;
    const int64_t values = survey->census.meters * calendar->steps;
    report(call, NULL, features ? "values" : "readings", values, 0);
    report(call, NULL, "  missing", survey->census.missing, values);
    report(call, "zero_readings", "  zero", survey->readings.zeros, values);
    report(call, "negative_readings", "  negative", survey->readings.negatives, values);
    if (features)
        return;
    if (survey->census.missing < values) {
        report_level(call, "mean_kwh", "  mean, kWh", survey->mean);
        report_level(call, "largest_kwh", "  largest, kWh", survey->largest);
    }
    report(call, "thin_steps", "steps that most meters lack", survey->thin_steps, calendar->steps);
    report(call, "longest_gap", "longest gap within a meter, in steps", survey->longest_gap, 0);
}

static gs_status describe_data(gs_call *call) {
    gs_source source;
    GS_TRY(gs_input_open_unjudged(call->job, call->pool, &call->options,
                                  &(gs_input){call->arguments, call->argument_count}, &source));
    gs_survey survey;
    GS_TRY(gs_survey_take(call->job, &source, &survey));
    const gs_columns *calendar = &source.calendar;
    gs_result_census(call, &survey.census, calendar);
    gs_result_checksum(call, survey.census.checksum);
    json_object_set_new(call->result, "quality", json_object());
    gs_print(call->job, "data set: %s, up to %s", gs_columns_describe(call->pool, calendar),
             gs_column_name(call->pool, calendar, calendar->steps - 1));
    report_meters(call, &survey);
    report_values(call, &survey, calendar);
    gs_print(call->job, "checksum %s", gs_format_checksum(survey.census.checksum).text);
    return GS_OK;
}

static gs_status info(gs_call *call) {
    const char *path = call->arguments[0];
    gs_file_identity file;
    GS_TRY(gs_job_agree(call->job, gs_identify_file(call->pool, path, &file, &call->job->error)));
    const char *kind = file.kind;
    if (!gs_any(call->job->comm, kind && strcmp(kind, "data set") != 0))
        return describe_data(call);
    if (call->argument_count > 1)
        return GS_FAIL_USAGE(&call->job->error, "info describes one model at a time");
    return gs_describe_model(call, path);
}

const gs_command gs_info_command = {
    .name = "info",
    .arguments = "FILE...",
    .summary = "Describe a model, or a data set and its quality.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_INPUT_OPTIONS,
    .run = info,
};
