#include "model_input.h"

#include "input/input.h"
#include "input/survey.h"
#include "result.h"

gs_status gs_model_argument_read(gs_call *call, gs_model **model) {
    GS_TRY(gs_model_read(call->job, call->pool, &call->options, call->arguments[0], model));
    gs_result_checksum(call, (*model)->checksum);
    return GS_OK;
}

// Whoever trained on registers will score registers, and read as use they give a list of nonsense.
static gs_status refuse_unmarked_registers(gs_call *call, const gs_model *model,
                                           const gs_source *readings) {
    if (call->options.input.cumulative ||
        !gs_state_find(gs_state_find(model->state, "training"), "cumulative"))
        return GS_OK;
    gs_survey survey;
    GS_TRY(gs_survey_take(call->job, readings, &survey));
    if (!gs_survey_shows_registers(&survey))
        return GS_OK;
    return GS_FAIL(&call->job->error,
                   "%s: most meters only rise, as registers do, and the model was trained with "
                   "--cumulative; give it here too",
                   readings->name);
}

gs_status gs_model_input_open(gs_call *call, gs_scoring **scoring) {
    gs_model *model;
    GS_TRY(gs_model_argument_read(call, &model));
    gs_source readings;
    GS_TRY(gs_input_open(call->job, call->pool, &call->options, call->arguments + 1,
                         call->argument_count - 1, &readings));
    GS_TRY(refuse_unmarked_registers(call, model, &readings));
    GS_TRY(gs_prepare_step(call->job, call->pool, model->recipe, &readings));
    return gs_scoring_open(call->job, call->pool, model, &readings, scoring);
}
