#include "jobs/model_input.h"

#include "jobs/result.h"
#include "mpi/input/input.h"

gs_status gs_model_argument_read(gs_call *call, gs_model **model) {
    GS_TRY(gs_model_read(call->job, call->pool, &call->options, call->arguments[0], model));
    gs_result_checksum(call, (*model)->checksum);
    return GS_OK;
}

gs_status gs_model_input_open(gs_call *call, gs_scoring **scoring) {
    gs_model *model;
    GS_TRY(gs_model_argument_read(call, &model));
    gs_columns calendar;
    GS_TRY(gs_columns_load(call->pool, gs_state_find(model->recipe, "calendar"), &calendar,
                           &call->job->error));
    const gs_learned_input learned = {
        .registers = gs_state_find(gs_state_find(model->state, "training"), "cumulative"),
        .months = calendar.kind == GS_STEP_MONTHS};
    gs_source readings;
    GS_TRY(gs_input_open_for_model(call->job, call->pool, &call->options,
                                   &(gs_input){call->arguments + 1, call->argument_count - 1},
                                   learned, &readings));
    GS_TRY(gs_prepare_step(call->job, call->pool, model->recipe, &readings));
    return gs_scoring_open(call->job, call->pool, model, &readings, scoring);
}
