#include "mpi/api/listing.h"

static const gs_option own_options[] = {GS_OUTPUT_OPTION(0, GS_WRITES_MODEL), {0}};

static gs_status anonymise(gs_call *call) {
    gs_model *model;
    GS_TRY(gs_call_open_model(call, &model));
    if (model->known)
        gs_warn(call->job, "The new model no longer knows which fold left each meter out, so every "
                           "meter gets the mean of all folds. An unknown thief among its training "
                           "meters then ranks too low. Training again avoids that.");
    else
        gs_say(call->job, "%s: it lists no meters, so it is copied as it is", call->model_name);
    return gs_call_add_model(call, gs_model_anonymise(call->pool, call->job->comm, model),
                             model->checksum, gs_call_option(call, "output"));
}

const gs_operation gs_anonymise_operation = {
    .name = "anonymise",
    .own_options = own_options,
    .own_size = sizeof(const char *),
    .run = anonymise,
};
