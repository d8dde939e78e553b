// Fits one learner to rows made in memory, since HDF5 does not run under SimGrid.
// At each word "fit" it trains with the options so far, and prints a line of JSON.
// Repeating a fit steadies its time. The first fit also maps memory and finds the nodes.
#include "mpi/train/teams.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "tests/simgrid/link_load.h"
#include "tests/simgrid/steady_clock.h"
#include "tests/support/synthetic.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const gs_stage *const LEARNERS[] = {
    &gs_gbdt_stage, &gs_xgb_stage, &gs_adaboost_stage, &gs_rf_stage,  &gs_extra_trees_stage,
    &gs_hddf_stage, &gs_ae_stage,  &gs_cnn_stage,      &gs_mlp_stage, &gs_blend_stage,
};

enum { LEARNER = 1, ROWS, COLUMNS, FIRST_OPTION };

static gs_status find_learner(const char *name, const gs_stage **stage, gs_error *error) {
    for (int i = 0; i < GS_COUNT(LEARNERS); i++) {
        *stage = LEARNERS[i];
        if (!strcmp((*stage)->name, name))
            return GS_OK;
    }
    return GS_FAIL_USAGE(error, "no learner is named %s", name);
}

static gs_status fit_stage(gs_job *job, const void *stage, const gs_training *training,
                           gs_state *model) {
    return ((const gs_stage *)stage)->fit(job, training, model);
}

// Each fold's training leaves out its share of the rows.
static gs_training *make_folds(gs_pool *pool, const gs_training *all, int64_t folds) {
    gs_training *trainings = GS_NEW(pool, gs_training, folds);
    for (int64_t k = 0; k < folds; k++) {
        int64_t *index = GS_NEW(pool, int64_t, all->train.count), count = 0;
        for (int64_t i = 0; i < all->train.count; i++)
            if (folds == 1 || gs_below(gs_row_key(&all->train, i), folds) != k)
                index[count++] = all->train.index[i];
        trainings[k] = *all;
        trainings[k].train = (gs_rows){all->train.table, index, count};
    }
    return trainings;
}

// Side by side if there can be a team for each fold, as in `train`.
static gs_status fit_folds(gs_job *job, const gs_stage *stage, const gs_training *trainings,
                           int folds, gs_state *all) {
    GS_SCRATCH(scratch);
    const gs_table *table = trainings->train.table;
    gs_state **models = GS_NEW(scratch, gs_state *, folds);
    for (int k = 0; k < folds; k++)
        models[k] = gs_state_item(all, k);
    if (folds > 1 && gs_most_teams(job->comm, table, INFINITY) >= folds)
        return gs_teams_fit(job, gs_teams_form(scratch, job->comm, table, folds),
                            (gs_fitter){stage, fit_stage}, trainings, models);
    for (int k = 0; k < folds; k++)
        GS_TRY(stage->fit(job, &trainings[k], models[k]));
    return GS_OK;
}

static gs_status fit_and_report(gs_job *job, const gs_stage *stage, const gs_training *training,
                                int folds) {
    GS_SCRATCH(pool);
    gs_state *model = gs_state_create(pool);
    const gs_training *trainings = make_folds(pool, training, folds);
    gs_barrier(job->comm);
    const gs_comm before = *job->comm;
    const double start = gs_now();
    steady_clock_begin_fit();
    GS_TRY(fit_folds(job, stage, trainings, folds, model));
    double computing = steady_clock_end_fit();
    double seconds = gs_now() - start;
    int64_t traffic[] = {job->comm->bytes_sent - before.bytes_sent,
                         job->comm->collectives - before.collectives};
    gs_max_i64(job->comm, traffic, GS_COUNT(traffic));
    gs_max_f64(job->comm, &seconds, 1);
    gs_max_f64(job->comm, &computing, 1);
    if (job->comm->rank == 0)
        printf("{\"checksum\": \"%016" PRIx64 "\", \"seconds\": %g, \"computing\": %g, "
               "\"bytes_sent\": %" PRId64 ", \"collectives\": %" PRId64 ", \"link_bytes\": %.0f}\n",
               gs_state_hash(model), seconds, computing, traffic[0], traffic[1],
               busiest_link_bytes(false));
    return GS_OK;
}

static gs_status run(gs_job *job, int count, char **words) {
    GS_SCRATCH(pool);
    if (count < FIRST_OPTION)
        return GS_FAIL_USAGE(&job->error, "usage: LEARNER ROWS COLUMNS [OPTION VALUE | fit]...");
    const gs_stage *stage;
    GS_TRY(find_learner(words[LEARNER], &stage, &job->error));
    gs_options options = gs_default_options();
    const gs_table *table = synthetic_table(pool, job->comm, strtoll(words[ROWS], NULL, 10),
                                            strtoll(words[COLUMNS], NULL, 10), 0, 1);
    gs_training training = synthetic_training(pool, table, &options, 0);
    for (char **word = words + FIRST_OPTION; *word; word++)
        if (!strcmp(*word, "fit"))
            GS_TRY(fit_and_report(job, stage, &training, (int)gs_int_or(options.method.folds, 1)));
        else {
            const char *name = *word, *value = word[1] ? *++word : "";
            GS_TRY(gs_options_set(&options, GS_MODEL_OPTIONS, name, value, &job->error));
            training.options = gs_stage_options_of(&options);
            steady_clock_forget();
        }
    return GS_OK;
}

int main(int argc, char **argv) {
    gs_comm comm = gs_comm_start(&argc, &argv);
    gs_job job = gs_job_begin(&comm);
    if (comm.rank == 0)
        busiest_link_bytes(true);
    const gs_status status = run(&job, argc, argv);
    if (status != GS_OK && comm.rank == 0)
        fprintf(stderr, "fit_synthetic: %s\n", job.error.message);
    gs_comm_release(&comm);
    gs_comm_finish();
    return (int)status;
}
