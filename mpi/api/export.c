#include "mpi/inspect/export.h"
#include "mpi/api/listing.h"
#include "mpi/files/table_formats.h"

#include <inttypes.h>

enum { XGBOOST, FEATURES, CONTRIBUTIONS };

typedef struct {
    const char *output;
    int format;
    int64_t fold;
} export_options;

static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(offsetof(export_options, output), GS_WRITES_TABLE),
    {"format", GS_CHOICE, offsetof(export_options, format), "xgboost|features|contributions",
     .help =
         "the boosted trees as JSON; or, as a table, the classifier's inputs for each meter, or "
         "its log-odds and their TreeSHAP parts"},
    {"fold", GS_INT, offsetof(export_options, fold), "K", "1", 1, 100,
     "which of the folds' models to use"},
    {0},
};

static gs_status check_request(const gs_call *call, gs_error *error) {
    const export_options *own = call->own;
    const int format = own->format;
    const bool has_input = call->input.path_count || call->input.arrays;
    if (format == XGBOOST && !own->output)
        return GS_FAIL_USAGE(error,
                             "--format xgboost needs the option 'output', the file to write");
    if (format == GS_UNSET)
        return GS_FAIL_USAGE(error, "export needs --format xgboost, features or contributions");
    if (format == XGBOOST && gs_table_format_of(own->output))
        return GS_FAIL_USAGE(error, "%s: --format xgboost writes JSON, and no table", own->output);
    if (format == XGBOOST && has_input)
        return GS_FAIL_USAGE(error, "--format xgboost takes the model alone, and no INPUT");
    if (format != XGBOOST && !has_input)
        return GS_FAIL_USAGE(error, "this format needs meters: gridsift export MODEL INPUT...");
    return GS_OK;
}

static gs_status choose_fold(gs_call *call, const gs_model *model, int *number) {
    const int64_t fold = ((const export_options *)call->own)->fold;
    *number = (int)fold - 1;
    if (fold > model->count)
        return GS_FAIL_USAGE(&call->job->error, "%s: --fold can be at most %d for this model",
                             model->path, model->count);
    if (model->count > 1)
        gs_say(call->job, "%s: using the model of fold %" PRId64 " of %d; --fold picks another",
               model->path, fold, model->count);
    return GS_OK;
}

static gs_status export(gs_call *call) {
    gs_job *job = call->job;
    const export_options *own = call->own;
    const char *path = own->output;
    GS_TRY(check_request(call, &job->error));
    int number;
    if (own->format == XGBOOST) {
        gs_model *model;
        GS_TRY(gs_call_open_model(call, &model));
        GS_TRY(choose_fold(call, model, &number));
        return gs_export_xgboost(job, path, model, number);
    }
    gs_scoring *scoring;
    GS_TRY(gs_call_open_scoring(call, GS_EVERY_METER | GS_EVERY_LABEL, &scoring));
    GS_TRY(choose_fold(call, scoring->model, &number));
    gs_result_table table;
    GS_TRY((own->format == FEATURES ? gs_export_features : gs_export_contributions)(
        job, call->pool, scoring, number, &table));
    return gs_call_add_table(call, table, path);
}

const gs_operation gs_export_operation = {
    .name = "export",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(export_options),
    .run = export,
};
