#include "jobs/nilm_figures.h"
#include "jobs/result.h"
#include "mpi/nilm/known_time.h"
#include "mpi/nilm/model.h"
#include "src/page/escape.h"
#include "src/page/figure.h"

static const char *heading(gs_pool *pool, const char *appliance, gs_known_time time) {
    const char *name = gs_printable(pool, appliance);
    if (!time.known)
        return name;
    if (!time.unseen)
        return gs_format(pool, "%s, in time that the model was TRAINED ON, which flatters it",
                         name);
    return gs_format(pool, "%s, without the %s steps that the model was trained on", name,
                     gs_amount((double)time.known).text);
}

static gs_status evaluate(gs_call *call) {
    gs_job *job = call->job;
    gs_nilm_model model;
    GS_TRY(gs_nilm_model_read(job, call->pool, call->arguments[0], &model));
    const gs_house_request request = {call->arguments + 1, call->argument_count - 1,
                                      model.appliance, model.step};
    gs_houses houses;
    GS_TRY(gs_houses_load(job, call->pool, &call->options.houses, request, &houses));
    GS_TRY(gs_houses_check_appliance(job, &houses));
    gs_known_time time;
    GS_TRY(gs_error_within(&job->error, gs_known_time_leave_out(job, model.state, &houses, &time),
                           call->arguments[0]));
    const gs_nilm_figures figures = gs_nilm_measure(job, &model.decoder, &houses, GS_TEST_TIME);
    gs_report_nilm_figures(call, "", heading(call->pool, model.appliance, time), model.method,
                           &figures);
    json_object_set_new(call->result, "trained_steps", json_integer(time.known));
    gs_result_houses(call, &houses);
    gs_result_checksum(call, model.checksum);
    return GS_OK;
}

const gs_command gs_nilm_evaluate_command = {
    .name = "nilm evaluate",
    .arguments = "MODEL HOUSE...",
    .summary = "Measure an appliance's model on houses where that appliance has a meter.",
    .least_arguments = 2,
    .most_arguments = GS_ANY,
    .groups = GS_HOUSES_OPTIONS,
    .run = evaluate,
};
