#include "jobs/bench/workloads.h"

#include "jobs/bench/whole_commands.h"
#include "mpi/input/input.h"
#include "mpi/model/fit.h"
#include "mpi/simulate/simulation.h"
#include "mpi/store/dataset_writer.h"
#include "mpi/store/state_file.h"

#include <math.h>
#include <unistd.h>

// A network's batch grows with the meters, so that weak scaling keeps the steps and a rank's rows.
enum { STEPS_AN_EPOCH = 16 };

static gs_status write_readings(gs_job *job, gs_bench_work *work) {
    gs_census census;
    return gs_dataset_write(job, work->path, &work->readings, NULL, &census);
}

static gs_status hold_readings(gs_job *job, gs_bench_work *work) {
    gs_dataset *data = GS_NEW(work->pool, gs_dataset, 1);
    GS_TRY(gs_dataset_collect(job, work->pool, &work->readings, data));
    work->readings = gs_dataset_source(work->pool, data, work->readings.name);
    return GS_OK;
}

static gs_status load_set(gs_job *job, gs_bench_work *work) {
    return gs_training_set_load(job, work->pool, &work->setup, &work->readings, &work->set);
}

static gs_status train_model(gs_job *job, gs_bench_work *work) {
    GS_TRY(load_set(job, work));
    gs_fit fit;
    work->model = gs_state_create(work->pool);
    GS_TRY(gs_fit_model(job, work->pool, &work->setup, work->set, work->model, &fit));
    work->checksum = fit.checksum;
    return GS_OK;
}

typedef struct {
    const gs_columns *calendar;
    gs_census census;
} counting;

static gs_status count_block(gs_job *job, void *self, gs_block *block) {
    (void)job;
    counting *count = self;
    gs_census_add(&count->census, count->calendar, block->meters, block->count);
    return GS_OK;
}

static gs_status read_file(gs_job *job, gs_bench_work *work) {
    GS_SCRATCH(scratch);
    const char *paths[] = {work->path};
    gs_source file;
    GS_TRY(gs_input_open(job, scratch, &work->setup.options, &(gs_input){paths, 1}, &file));
    counting count = {&file.calendar};
    GS_TRY(gs_source_scan(job, &file, count_block, &count));
    gs_census_finish(job->comm, &count.census, &file.calendar);
    work->checksum = count.census.checksum;
    return GS_OK;
}

static gs_status extract_features(gs_job *job, gs_bench_work *work) {
    GS_SCRATCH(scratch);
    gs_training_set *set;
    GS_TRY(gs_training_set_load(job, scratch, &work->setup, &work->readings, &set));
    work->checksum = gs_training_set_checksum(job->comm, set);
    return GS_OK;
}

static gs_status fit_first_stage(gs_job *job, gs_bench_work *work) {
    GS_SCRATCH(scratch);
    const gs_options *options = &work->setup.options;
    const gs_rows *rows = &work->set->labelled, none = gs_rows_slice(rows, 0, 0);
    const gs_training training = {
        gs_stage_options_of(options), options->common.seed, GS_CLASSIFY, *rows, none, none};
    gs_state *model = gs_state_create(scratch);
    GS_TRY(work->setup.method.stages[0]->fit(job, &training, model));
    work->checksum = gs_state_hash(model);
    return GS_OK;
}

static gs_status write_model(gs_job *job, gs_bench_work *work) {
    return gs_state_write(job, work->path, "model", work->model, work->checksum);
}

const gs_workload gs_workloads[] = {
    {"read", 100000, 1034, "raw+gbdt", "", "meters.h5", write_readings, read_file},
    {"read-csv", 30000, 1034, "raw+gbdt", "", "meters.csv", write_readings, read_file},
    {"features", 50000, 1034, "profile+gbdt", "", NULL, hold_readings, extract_features},
    {"boosting", 200000, 90, "profile+gbdt", "trees=50 leaves=63 learning-rate=0.1", NULL, load_set,
     fit_first_stage},
    {"autoencoder", 16384, 1034, "ae+softmax", "epochs=4", NULL, load_set, fit_first_stage},
    {"cnn", 8192, 1034, "cnn+softmax", "epochs=1", NULL, load_set, fit_first_stage},
    {"cascade", 30000, 90, "profile+hddf", "trees=32 layers=2", NULL, load_set, fit_first_stage},
    {"write", 20000, 90, "profile+extra-trees", "trees=32", "model.h5", train_model, write_model},
    {"backtest", 2000, 730, "profile+gbdt", "trees=20 validation=0", NULL, gs_bench_write_utility,
     gs_bench_backtest},
    {"explain", 30000, 730, "profile+gbdt", "trees=20 validation=0", NULL,
     gs_bench_write_utility_and_model, gs_bench_explain},
    {"balance", 10000, 365, "raw+level", "", NULL, gs_bench_write_utility, gs_bench_balance},
    {0},
};

static gs_status time_once(gs_job *job, const gs_workload *workload, gs_bench_work *work,
                           gs_timing *timing) {
    gs_comm *comm = job->comm;
    gs_barrier(comm);
    const double start = gs_now(), communicated_before = comm->seconds;
    GS_TRY(workload->run(job, work));
    const double own = gs_now() - start, busy = own - (comm->seconds - communicated_before);
    double most[] = {own, busy};
    gs_max_f64(comm, most, 2);
    const double mean_busy = (double)gs_total(comm, llround(busy * 1e9)) / 1e9 / comm->size;
    *timing =
        (gs_timing){most[0], fmax(0, 1 - mean_busy / most[0]), most[1] / mean_busy, work->checksum};
    return GS_OK;
}

static void remove_file(void *path) {
    unlink(path);
}

const char *gs_bench_file(const gs_job *job, gs_bench_work *work, const char *name) {
    char *path = gs_format(work->pool, "%s/%s", work->order->folder, name);
    if (job->comm->rank == 0)
        gs_pool_defer(work->pool, remove_file, path);
    return path;
}

gs_status gs_time_workload(gs_job *job, const gs_workload *workload, const gs_work_order *order,
                           gs_timing *timing) {
    GS_SCRATCH(scratch);
    gs_bench_work work = {.pool = scratch, .workload = workload, .order = order};
    GS_TRY(gs_setup_resolve(scratch, order->options, workload->method, workload->settings, NULL,
                            NULL, &work.setup, &job->error));
    work.setup.options.network.batch = order->meters / STEPS_AN_EPOCH;
    const gs_province province =
        gs_default_province(order->meters, workload->days, order->options->common.seed);
    work.readings = gs_simulation_source(scratch, job->comm, &province);
    if (workload->file)
        work.path = gs_bench_file(job, &work, workload->file);
    GS_TRY(workload->prepare(job, &work));
    for (int64_t repeat = 0; repeat < order->repeats; repeat++) {
        gs_timing run;
        GS_TRY(time_once(job, workload, &work, &run));
        if (repeat == 0 || run.seconds < timing->seconds)
            *timing = run;
    }
    return GS_OK;
}
