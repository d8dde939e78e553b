#include "mpi/api/nilm.h"
#include "mpi/nilm/known_time.h"

static gs_status evaluate(gs_call *call) {
    gs_job *job = call->job;
    gs_nilm_model model;
    GS_TRY(gs_call_open_nilm_model(call, &model));
    const gs_house_request request = {call->input.paths, call->input.path_count, model.appliances,
                                      model.step};
    gs_houses houses;
    GS_TRY(gs_houses_load(job, call->pool, &call->options.houses, request, &houses));
    GS_TRY(gs_houses_check_appliances(job, &houses));
    gs_known_time time;
    GS_TRY(gs_error_within(&job->error, gs_known_time_leave_out(job, model.state, &houses, &time),
                           call->model_name));
    const gs_nilm_scores scores = gs_nilm_measure(job, &model.decoder, &houses, GS_TEST_TIME);
    gs_put_text(call->result, "method", model.method->name);
    if (!model.whole_house)
        gs_put_text(call->result, "appliance", model.appliances.items[0]);
    gs_put_nilm_scores(call->result, "", &model, &scores);
    gs_put_count(call->result, "trained_steps", time.known);
    gs_put_flag(call->result, "evaluated_on_training_time", time.known && !time.unseen);
    gs_put_houses(call->result, &houses);
    return GS_OK;
}

const gs_operation gs_nilm_evaluate_operation = {
    .name = "nilm evaluate",
    .groups = GS_HOUSES_OPTIONS,
    .run = evaluate,
};
