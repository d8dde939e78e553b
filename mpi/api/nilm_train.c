#include "mpi/api/nilm.h"

#include <inttypes.h>

typedef struct {
    const char *output;
    gs_list test_houses;
} train_options;

#define AT(member) offsetof(train_options, member)
static const gs_option own_options[] = {
    GS_OUTPUT_OPTION(AT(output), GS_WRITES_MODEL), GS_TEST_HOUSE_OPTION(AT(test_houses)), {0}};

static gs_status begin_checkpoint(gs_call *call, const gs_houses *houses, bool first_format,
                                  gs_checkpoint **checkpoint) {
    gs_state *identity = gs_state_create(call->pool);
    gs_state_put_text(identity, "the command", "nilm train");
    gs_identify_checksum(identity, "the data's checksum",
                         gs_houses_checksum(call->job->comm, houses));
    return gs_nilm_checkpoint_begin(call->job, call->pool, call->options, first_format, identity,
                                    checkpoint);
}

static gs_status train(gs_call *call) {
    gs_job *job = call->job;
    const train_options *own = call->own;
    bool first_format;
    GS_TRY(gs_nilm_resume_as_begun(job, &call->options, &first_format));
    gs_nilm_plan plan;
    GS_TRY(gs_nilm_method_choose(&call->options, &plan.method, &job->error));
    gs_warn_of_unused_nilm_options(call, &plan.method, 1);
    const gs_house_paths paths = {call->input.paths, call->input.path_count, &own->test_houses};
    gs_houses houses;
    GS_TRY(gs_load_training_houses(job, call->pool, paths, &call->options, &houses));
    GS_TRY(gs_nilm_plan_make(job, &call->options, &houses, &plan));
    call->options = plan.options;
    gs_say(job, "%s: %" PRId64 " windows of %" PRId64 " steps", plan.method->name,
           plan.options.nilm.windows, plan.options.nilm.window);
    gs_checkpoint *checkpoint;
    GS_TRY(begin_checkpoint(call, &houses, first_format, &checkpoint));
    gs_nilm_fit fit;
    GS_TRY(gs_nilm_fit_model(job, call->pool, &plan, &houses, checkpoint->work, &fit));
    GS_TRY(gs_call_add_model(call, checkpoint->work, fit.model.checksum, own->output));
    gs_checkpoint_end(job, checkpoint);
    if (fit.validation.mean.cells)
        gs_put_nilm_scores(call->result, "validation_", &fit.model, &fit.validation);
    if (fit.test.mean.cells)
        gs_put_nilm_scores(call->result, "", &fit.model, &fit.test);
    gs_put_houses(call->result, &houses);
    return GS_OK;
}

const gs_operation gs_nilm_train_operation = {
    .name = "nilm train",
    .groups = GS_HOUSES_OPTIONS | GS_NILM_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(train_options),
    .run = train,
};
