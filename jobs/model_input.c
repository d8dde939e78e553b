#include "model_input.h"

#include "input/input.h"
#include "result.h"

gs_status gs_model_input_open(gs_call *call, gs_model_input *input) {
    gs_job *job = call->job;
    GS_TRY(gs_model_read(job, call->pool, &call->options, call->arguments[0], &input->model));
    gs_result_checksum(call, input->model->checksum);
    GS_TRY(gs_input_open(job, call->pool, &call->options, call->arguments + 1,
                         call->argument_count - 1, &input->readings));
    return gs_model_rows(job, call->pool, input->model, &input->readings, &input->rows);
}
