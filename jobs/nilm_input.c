#include "jobs/nilm_input.h"

#include "mpi/files/output_file.h"

#include <sys/stat.h>

static const double USUAL_HOLDOUT = 0.2;

static gs_status refuse_repeats(const char *const *paths, int count, gs_error *error) {
    GS_SCRATCH(scratch);
    struct stat *facts = GS_NEW(scratch, struct stat, count);
    for (int i = 0; i < count; i++) {
        if (stat(paths[i], &facts[i]) != 0)
            return GS_OK; // reading it will say why
        for (int k = 0; k < i; k++)
            if (facts[k].st_dev == facts[i].st_dev && facts[k].st_ino == facts[i].st_ino)
                return GS_FAIL_USAGE(error, "%s: this house is named twice", paths[i]);
    }
    return GS_OK;
}

gs_status gs_load_training_houses(gs_call *call, gs_pool *pool, const gs_list *test_houses,
                                  gs_options *options, gs_houses *houses) {
    gs_job *job = call->job;
    gs_nilm_options *recipe = &options->nilm;
    const int trained = call->argument_count, count = trained + test_houses->count;
    const char **paths = GS_NEW(pool, const char *, count);
    for (int i = 0; i < count; i++)
        paths[i] = i < trained ? call->arguments[i] : test_houses->items[i - trained];
    GS_TRY(gs_job_agree(job, job->comm->rank ? GS_OK : refuse_repeats(paths, count, &job->error)));
    if (options->output.path && test_houses->count)
        GS_TRY(gs_output_check(job, options->output.path, test_houses->items, test_houses->count));
    gs_house_request request = {paths, count, recipe->appliance};
    GS_TRY(gs_nilm_step(recipe, &request.step, &job->error));
    GS_TRY(gs_houses_load(job, pool, &options->houses, request, houses));
    GS_TRY(gs_houses_check_appliance(job, houses));
    recipe->holdout = gs_real_or(recipe->holdout, test_houses->count ? 0 : USUAL_HOLDOUT);
    gs_houses_split(job->comm, houses, trained, recipe->holdout, recipe->validation);
    return GS_OK;
}

gs_status gs_begin_nilm_checkpoint(gs_call *call, gs_state *identity, gs_checkpoint **checkpoint) {
    gs_identify_options(identity, &call->options, GS_NILM_MODEL_OPTIONS);
    return gs_checkpoint_begin(call->job, call->pool, &call->options.long_run, identity,
                               checkpoint);
}
