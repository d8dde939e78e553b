#include "jobs/resumable.h"

#include "src/options/value.h"

static void identify_run(gs_call *call, const char *command, const gs_option *own_options,
                         const gs_training_set *sample, gs_state *identity) {
    GS_SCRATCH(scratch);
    gs_state *own = gs_state_create(scratch);
    gs_option_table_save(own_options, call->own, own);
    gs_identify_saved_options(identity, own);
    gs_identify_options(identity, &call->options, GS_MODEL_OPTIONS);
    gs_state_put_text(identity, "the command", command);
    gs_identify_checksum(identity, "the data's checksum", sample->census.checksum);
    gs_identify_checksum(identity, "the features' checksum",
                         gs_training_set_checksum(call->job->comm, sample));
}

gs_status gs_begin_resumable(gs_call *call, const char *command, const gs_option *own_options,
                             const gs_training_set *sample, gs_checkpoint **checkpoint) {
    gs_state *identity = gs_state_create(call->pool);
    if (call->options.long_run.checkpoint)
        identify_run(call, command, own_options, sample, identity);
    return gs_checkpoint_begin(call->job, call->pool, &call->options.long_run, identity,
                               checkpoint);
}
