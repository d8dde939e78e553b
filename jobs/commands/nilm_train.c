#include "jobs/nilm_figures.h"
#include "jobs/nilm_input.h"
#include "jobs/result.h"
#include "mpi/nilm/known_time.h"
#include "mpi/store/state_file.h"

#include <inttypes.h>

static const gs_option own_options[] = {GS_TEST_HOUSE_OPTION(0), {0}};

static gs_status begin_checkpoint(gs_call *call, const gs_houses *houses,
                                  gs_checkpoint **checkpoint) {
    gs_state *identity = gs_state_create(call->pool);
    gs_state_put_text(identity, "the command", "nilm train");
    gs_identify_checksum(identity, "the data's checksum",
                         gs_houses_checksum(call->job->comm, houses));
    return gs_begin_nilm_checkpoint(call, identity, checkpoint);
}

// Reports the figures, and keeps those of the test in the model's state.
static void measure(gs_call *call, const gs_nilm_model *model, const gs_houses *houses,
                    gs_state *state) {
    const gs_nilm_figures validation =
        gs_nilm_measure(call->job, &model->decoder, houses, GS_VALIDATION_TIME);
    if (validation.cells)
        gs_report_nilm_figures(call, "validation_", "Validation time", model->method, &validation);
    const gs_nilm_figures test = gs_nilm_measure(call->job, &model->decoder, houses, GS_TEST_TIME);
    if (!test.cells) {
        gs_print(call->job, "%s: nothing was held out, so there are no test figures",
                 model->method);
        return;
    }
    gs_report_nilm_figures(call, "", "Held-out time", model->method, &test);
    gs_state *saved = gs_state_group(gs_state_group(state, "training"), "metrics");
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        gs_state_put_real(saved, gs_nilm_figure_names[i].key, test.of_model[i]);
}

static gs_status train(gs_call *call) {
    gs_job *job = call->job;
    gs_nilm_plan plan;
    GS_TRY(gs_nilm_method_choose(&call->options, &plan.method, &job->error));
    gs_houses houses;
    GS_TRY(gs_load_training_houses(call, call->pool, call->own, &call->options, &houses));
    GS_TRY(gs_nilm_plan_make(job, &call->options, &houses, &plan));
    call->options = plan.options;
    gs_say(job, "%s: %" PRId64 " windows of %" PRId64 " steps", plan.method->name,
           plan.options.nilm.windows, plan.options.nilm.window);
    gs_checkpoint *checkpoint;
    GS_TRY(begin_checkpoint(call, &houses, &checkpoint));
    GS_TRY(gs_nilm_train(job, &plan, &houses, checkpoint->work));
    gs_nilm_model model;
    GS_TRY(gs_nilm_model_open(job, call->pool, checkpoint->work, &model));
    measure(call, &model, &houses, checkpoint->work);
    gs_known_time_save(job->comm, &houses, checkpoint->work);
    const char *path = call->options.output.path;
    GS_TRY(gs_state_write(job, path, "model", checkpoint->work, model.checksum));
    gs_checkpoint_end(job, checkpoint);
    gs_result_houses(call, &houses);
    gs_result_checksum(call, model.checksum);
    gs_print(job, "\nwrote %s, checksum %s", path, gs_format_checksum(model.checksum).text);
    return GS_OK;
}

const gs_command gs_nilm_train_command = {
    .name = "nilm train",
    .arguments = "HOUSE... --appliance NAME -o MODEL",
    .summary = "Learn to estimate one appliance's power from a house's mains.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_OUTPUT_OPTIONS | GS_HOUSES_OPTIONS | GS_NILM_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(gs_list),
    .run = train,
};
