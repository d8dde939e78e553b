// Probabilities alone, in the order of the rows, for programs that use a model as a classifier.
#include "mpi/api/predict.h"

#include "mpi/api/listing.h"
#include "mpi/api/result.h"
#include "mpi/model/explainer.h"

typedef struct {
    double *probabilities;
    int64_t first_row; // of this rank, among those of all
} predictions;

// A classifier answers for every row, even one without any value.
static gs_status judge_all(gs_job *job, void *self, gs_block *block) {
    (void)job, (void)self;
    for (int64_t i = 0; i < block->count; i++)
        block->meters[i].too_sparse = false;
    return GS_OK;
}

static gs_status keep_probabilities(gs_job *job, void *self, gs_block *block) {
    (void)job;
    const predictions *made = self;
    const gs_verdict *verdicts = (void *)block->values;
    for (int64_t i = 0; i < block->count; i++)
        made->probabilities[(int64_t)block->meters[i].origin - made->first_row] =
            verdicts[i].probability;
    return GS_OK;
}

static void fill_probability(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells) {
    (void)pool;
    cells->number = ((const double *)self)[row];
}

static gs_status predict(gs_call *call) {
    static const gs_result_column column = {"probability", GS_NINE_DIGITS};
    if (!call->input.arrays || !call->input.arrays->names)
        return GS_FAIL_USAGE(&call->job->error, "predict takes features in arrays; use score");
    gs_meter_arrays *arrays = gs_copy(call->pool, call->input.arrays, 1, sizeof *arrays);
    arrays->stay_in_order = true;
    call->input.arrays = arrays;
    gs_scoring *scoring;
    GS_TRY(gs_call_open_scoring(call, GS_EVERY_METER, &scoring));
    const gs_source rows = gs_source_filter(call->pool, &scoring->prepared.rows, judge_all, NULL);
    const gs_source verdicts = gs_verdict_source(call->pool, scoring->model, &rows);
    predictions made = {GS_NEW(call->pool, double, arrays->meters),
                        gs_total_before(call->job->comm, arrays->meters)};
    GS_TRY(gs_source_scan(call->job, &verdicts, keep_probabilities, &made));
    return gs_call_add_table(call,
                             (gs_result_table){"probabilities", &column, 1, arrays->meters,
                                               made.probabilities, fill_probability},
                             NULL);
}

const gs_operation gs_predict_operation = {.name = "predict", .run = predict};

static gs_status list_importances(gs_call *call) {
    gs_model *model;
    GS_TRY(gs_call_open_model(call, &model));
    const gs_columns *inputs = gs_classifier_inputs(model, 0);
    const double *shares = gs_gain_shares(call->pool, model);
    json_t *object = gs_put_object(call->result, "importances");
    for (int64_t f = 0; shares && f < inputs->steps; f++)
        gs_put_number(object, gs_column_name(call->pool, inputs, f), shares[f]);
    return GS_OK;
}

const gs_operation gs_importances_operation = {.name = "importances", .run = list_importances};
