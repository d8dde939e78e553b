// Fits one learner to rows made in memory, since HDF5 does not run under SimGrid.
// At each word "fit" it trains with the options so far, and prints a line of JSON.
// Repeating a fit steadies its time. The first fit also maps memory and finds the nodes.
#include "src/base/numeric.h"
#include "tests/simgrid/link_load.h"
#include "tests/simgrid/steady_clock.h"
#include "tests/support/synthetic.h"

#include <inttypes.h>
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

static gs_status fit_and_report(gs_job *job, const gs_stage *stage, const gs_training *training) {
    GS_SCRATCH(pool);
    gs_state *model = gs_state_create(pool);
    gs_barrier(job->comm);
    const gs_comm before = *job->comm;
    const double start = gs_now();
    steady_clock_begin_fit();
    GS_TRY(stage->fit(job, training, model));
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
            GS_TRY(fit_and_report(job, stage, &training));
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
