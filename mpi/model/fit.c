#include "mpi/model/fit.h"

#include "mpi/model/drift.h"
#include "mpi/model/model.h"
#include "mpi/store/file_identity.h"

gs_status gs_fit_model(gs_job *job, gs_pool *pool, const gs_setup *setup,
                       const gs_training_set *set, gs_state *model, gs_fit *fit) {
    *fit = (gs_fit){.setup = setup, .model = model};
    GS_TRY(gs_split_plan(job, pool, &setup->options, set, &set->labelled, &fit->split));
    GS_TRY(gs_gap_check(job, &fit->split, &fit->gaps));
    gs_warn(job, gs_gap_warning(pool, &fit->gaps));
    GS_TRY(gs_trial_run(job, pool, setup, &fit->split, gs_state_group(model, "folds"), NULL,
                        &fit->trial));
    if (!fit->trial.calibrated)
        gs_say(job, "no validation meters: probabilities are the classifier's own, and the "
                    "threshold is 0.5");
    GS_TRY(gs_trust_settle(job, setup, &fit->split, &fit->trial, model, &fit->trust));

    fit->checksum = gs_model_complete(job->comm, setup, &fit->split, &fit->trial, model);
    gs_drift_record(job->comm, &fit->split, model);
    gs_gap_finding_save(&fit->gaps, model);
    return GS_OK;
}

gs_status gs_training_resume_as_begun(gs_job *job, gs_options *options) {
    GS_SCRATCH(scratch);
    gs_file_identity file = {0};
    const char *path = options->long_run.checkpoint;
    GS_TRY(gs_job_agree(job, path && job->comm->rank == 0
                                 ? gs_identify_file(scratch, path, &file, &job->error)
                                 : GS_OK));
    options->method.dealt_folds = gs_any(job->comm, file.version == 1);
    return GS_OK;
}

gs_status gs_training_checkpoint_begin(gs_job *job, gs_pool *pool, const char *command,
                                       const gs_options *options, const gs_state *own_options,
                                       const gs_training_set *set, gs_checkpoint **checkpoint) {
    gs_state *identity = gs_state_create(pool);
    if (options->long_run.checkpoint) {
        if (own_options)
            gs_identify_saved_options(identity, own_options);
        gs_identify_options(identity, options, GS_MODEL_OPTIONS);
        gs_state_put_text(identity, "the command", command);
        gs_identify_checksum(identity, "the data's checksum", set->census.checksum);
        // Format version 1 has the checksum of loss rates that were rounded in another way.
        const char *name = "the features' checksum";
        if (options->method.dealt_folds && options->grid.supply)
            gs_state_put_text(identity, name, GS_ANY_IDENTITY);
        else
            gs_identify_checksum(identity, name, gs_training_set_checksum(job->comm, set));
    }
    return gs_checkpoint_begin(job, pool, &options->long_run, identity, checkpoint);
}
