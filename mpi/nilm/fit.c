#include "mpi/nilm/fit.h"

#include "mpi/nilm/known_time.h"
#include "mpi/store/file_identity.h"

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

gs_status gs_load_training_houses(gs_job *job, gs_pool *pool, gs_house_paths given,
                                  gs_options *options, gs_houses *houses) {
    gs_nilm_options *nilm = &options->nilm;
    const int count = given.count + given.tested->count;
    const char **paths = GS_NEW(pool, const char *, count);
    for (int i = 0; i < count; i++)
        paths[i] = i < given.count ? given.paths[i] : given.tested->items[i - given.count];
    GS_TRY(gs_job_agree(job, job->comm->rank ? GS_OK : refuse_repeats(paths, count, &job->error)));
    gs_wanted wanted;
    GS_TRY(gs_wanted_parse(pool, nilm, &wanted, &job->error));
    gs_house_request request = {paths, count, wanted.names};
    GS_TRY(gs_nilm_step(nilm, &request.step, &job->error));
    GS_TRY(gs_houses_load(job, pool, &options->houses, request, houses));
    GS_TRY(gs_houses_check_appliances(job, houses));
    nilm->holdout = gs_real_or(nilm->holdout, given.tested->count ? 0 : USUAL_HOLDOUT);
    gs_houses_split(job->comm, houses, given.count, nilm->holdout, nilm->validation);
    return GS_OK;
}

gs_status gs_nilm_fit_model(gs_job *job, gs_pool *pool, const gs_nilm_plan *plan,
                            const gs_houses *houses, gs_state *state, gs_nilm_fit *fit) {
    const double started = gs_now();
    GS_TRY(gs_nilm_train(job, plan, houses, state));
    fit->seconds = gs_now() - started;
    gs_max_f64(job->comm, &fit->seconds, 1);
    GS_TRY(gs_nilm_model_open(job, pool, "the new model", state, &fit->model));
    fit->validation = gs_nilm_measure(job, &fit->model.decoder, houses, GS_VALIDATION_TIME);
    fit->test = gs_nilm_measure(job, &fit->model.decoder, houses, GS_TEST_TIME);
    for (int i = 0; fit->test.mean.cells && i < GS_NILM_FIGURES; i++)
        gs_state_put_real(gs_state_group(gs_state_group(state, "training"), "metrics"),
                          gs_nilm_figure_names[i].key, fit->test.mean.of_model[i]);
    gs_known_time_save(job->comm, houses, state);
    return GS_OK;
}

gs_status gs_nilm_resume_as_begun(gs_job *job, gs_options *options, bool *first_format) {
    GS_SCRATCH(scratch);
    gs_file_identity file = {0};
    const char *path = options->long_run.checkpoint;
    if (path)
        GS_TRY(gs_job_agree(
            job, job->comm->rank ? GS_OK : gs_identify_file(scratch, path, &file, &job->error)));
    *first_format = gs_any(job->comm, file.version == 1);
    if (*first_format)
        gs_nilm_default_to_first_format(&options->nilm);
    return GS_OK;
}

// Only a value that differs from what format version 1 implies makes it another run.
static void unset_first_defaults(gs_nilm_options *nilm) {
    gs_nilm_options first = {
        .midpoints = GS_UNSET, .skip_idle = GS_UNSET, .gate_context = GS_UNSET};
    gs_nilm_default_to_first_format(&first);
    nilm->midpoints = nilm->midpoints == first.midpoints ? GS_UNSET : nilm->midpoints;
    nilm->skip_idle = nilm->skip_idle == first.skip_idle ? GS_UNSET : nilm->skip_idle;
    nilm->gate_context = nilm->gate_context == first.gate_context ? GS_UNSET : nilm->gate_context;
}

gs_status gs_nilm_checkpoint_begin(gs_job *job, gs_pool *pool, gs_options options,
                                   bool first_format, gs_state *identity,
                                   gs_checkpoint **checkpoint) {
    if (first_format)
        unset_first_defaults(&options.nilm);
    gs_identify_options(identity, &options, GS_NILM_MODEL_OPTIONS);
    return gs_checkpoint_begin(job, pool, &options.long_run, identity, checkpoint);
}
