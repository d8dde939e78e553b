#include "mpi/inspect/export.h"
#include "jobs/model_input.h"

#include <inttypes.h>

enum { XGBOOST, FEATURES, CONTRIBUTIONS };

typedef struct {
    int format;
    int64_t fold;
} export_options;

static const gs_option own_options[] = {
    {"format", GS_CHOICE, offsetof(export_options, format), "xgboost|features|contributions",
     .help = "the boosted trees as JSON; or, as CSV, the classifier's inputs for each meter, or "
             "its log-odds and their TreeSHAP parts"},
    {"fold", GS_INT, offsetof(export_options, fold), "K", "1", 1, 100,
     "which of the folds' models to use"},
    {0},
};

static gs_status check_request(const gs_call *call, gs_error *error) {
    const int format = ((const export_options *)call->own)->format;
    if (format == GS_UNSET)
        return GS_FAIL_USAGE(error, "export needs --format xgboost, features or contributions");
    if (format == XGBOOST && call->argument_count > 1)
        return GS_FAIL_USAGE(error, "--format xgboost takes the model alone, and no INPUT");
    if (format != XGBOOST && call->argument_count == 1)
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
    const char *path = call->options.output.path;
    GS_TRY(check_request(call, &job->error));
    int number;
    if (own->format == XGBOOST) {
        gs_model *model;
        GS_TRY(gs_model_argument_read(call, &model));
        GS_TRY(choose_fold(call, model, &number));
        return gs_export_xgboost(job, path, model, number);
    }
    gs_scoring *scoring;
    GS_TRY(gs_model_input_open(call, &scoring));
    GS_TRY(choose_fold(call, scoring->model, &number));
    return own->format == FEATURES ? gs_export_features(job, path, scoring, number)
                                   : gs_export_contributions(job, path, scoring, number);
}

const gs_command gs_export_command = {
    .name = "export",
    .arguments = "MODEL [INPUT...] --format FORMAT -o FILE",
    .summary = "Write a boosted model for XGBoost, or meters' features or contributions as CSV.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_OUTPUT_OPTIONS | GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(export_options),
    .run = export,
};
