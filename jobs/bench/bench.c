#include "jobs/bench/bench.h"

#include "jobs/bench/curves.h"
#include "mpi/api/result.h"
#include "mpi/files/output_file.h"
#include "mpi/files/text_file.h"
#include "src/base/numeric.h"
#include "src/options/value.h"

#include <cblas.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Enough for both classes to appear in every split.
enum { FEWEST_METERS = 256 };

typedef struct {
    const char *stages, *chart, *folder;
    double size;
    int64_t repeats;
} bench_options;

#define AT(member) offsetof(bench_options, member)

static const gs_option own_options[] = {
    {"stages", GS_TEXT, AT(stages), "NAME,...",
     "read,read-csv,features,boosting,autoencoder,cnn,cascade,write,backtest,explain,balance",
     .help = "what to time"},
    {"size", GS_REAL, AT(size), "FACTOR", "1", 1e-3, 1e4,
     "multiplies the meters; 1 is under a second's work for one rank"},
    {"repeats", GS_INT, AT(repeats), "N", "2", 1, 100, "runs of each, of which the fastest counts"},
    {"chart", GS_OUTPUT_PATH, AT(chart), "FILE", .help = "also draw the results, in SVG",
     .writes = GS_WRITES_DOCUMENT},
    {"folder", GS_TEXT, AT(folder), "FOLDER", ".", .help = "where reading and writing are timed"},
    {0},
};

static gs_status find_workload(const char *name, const gs_workload **found, gs_error *error) {
    for (*found = gs_workloads; (*found)->name; ++*found)
        if (!strcmp((*found)->name, name))
            return GS_OK;
    return GS_FAIL_USAGE(error, "--stages: '%s' is not one of %s", name, own_options[0].initial);
}

static gs_status choose_stages(gs_call *call, gs_scaling_curves **stages, int *count) {
    const bench_options *own = call->own;
    gs_list names;
    GS_TRY(gs_option_split(call->pool, "stages", own->stages, &names, &call->job->error));
    *stages = GS_NEW(call->pool, gs_scaling_curves, *count = names.count);
    for (int i = 0; i < names.count; i++)
        GS_TRY(find_workload(names.items[i], &(*stages)[i].workload, &call->job->error));
    return GS_OK;
}

static void remove_folder(void *path) {
    rmdir(path);
}

// Completes the name, as mkdtemp does.
static gs_status make_scratch_folder(gs_call *call, char *name) {
    gs_job *job = call->job;
    const bench_options *own = call->own;
    const bool made = job->comm->rank || mkdtemp(name);
    GS_TRY(gs_job_agree(job, made ? GS_OK
                                  : GS_FAIL(&job->error, "%s: cannot write there: %s; see --folder",
                                            own->folder, strerror(errno))));
    if (job->comm->rank == 0)
        gs_pool_defer(call->pool, remove_folder, name);
    gs_broadcast(job->comm, name, (int64_t)strlen(name), 0);
    return gs_output_check(job, gs_format(call->pool, "%s/meters.h5", name), NULL, 0);
}

static void report_point(gs_call *call, const gs_workload *workload, const char *scaling,
                         const gs_scaling_point *point) {
    const gs_timing *timing = &point->timing;
    if (call->job->comm->rank == 0)
        printf("%-12s %-7s %5d %10" PRId64 " %5" PRId64 " %8.3f %9.2f %9.0f%% %13.0f%% %10.2f%s\n",
               workload->name, scaling, point->ranks, point->meters, workload->days,
               timing->seconds, point->speedup, 100 * point->efficiency,
               100 * timing->communication, timing->imbalance,
               point->oversubscribed ? "  oversubscribed" : "");
    json_array_append_new(
        json_object_get(call->result, "runs"),
        json_pack("{ss ss si sI sI sf sf sf sf sf sb ss}", "stage", workload->name, "scaling",
                  scaling, "ranks", point->ranks, "meters", (json_int_t)point->meters, "steps",
                  (json_int_t)workload->days, "seconds", timing->seconds, "speedup", point->speedup,
                  "efficiency", point->efficiency, "communication_share", timing->communication,
                  "imbalance", timing->imbalance, "oversubscribed", point->oversubscribed,
                  "checksum", gs_format(call->pool, "%016" PRIx64, timing->checksum)));
}

static gs_status measure_stage(gs_call *call, const char *folder, gs_scaling_curves *stage) {
    const bench_options *own = call->own;
    const gs_workload *workload = stage->workload;
    const int64_t meters = gs_max((int64_t)(own->size * (double)workload->meters), FEWEST_METERS);
    const gs_work_order order = {&call->options, meters, own->repeats, folder};
    GS_TRY(gs_measure_scaling(call->job, workload, &order, stage));
    for (int kind = 0; kind < GS_SCALINGS; kind++)
        for (int i = 0; i < stage->count; i++)
            report_point(call, workload, gs_scaling_names[kind], &stage->points[kind][i]);
    return GS_OK;
}

static gs_status bench(gs_call *call) {
    gs_job *job = call->job;
    const bench_options *own = call->own;
    gs_scaling_curves *stages;
    int count;
    GS_TRY(choose_stages(call, &stages, &count));
    char *folder = gs_format(call->pool, "%s/gridsift-bench-XXXXXX", own->folder);
    GS_TRY(make_scratch_folder(call, folder));
    gs_put_array(call->result, "runs");
    gs_put_text(call->result, "blas_core", openblas_get_corename());
    gs_say(job, "simulated meters; OpenBLAS kernels for %s", openblas_get_corename());
    if (job->comm->rank == 0)
        printf("stage        scaling ranks     meters  days  seconds  speed-up efficiency  "
               "communication  imbalance\n");
    for (int i = 0; i < count; i++)
        GS_TRY(measure_stage(call, folder, &stages[i]));
    if (!own->chart)
        return GS_OK;
    gs_text svg = {.pool = call->pool};
    if (job->comm->rank == 0)
        gs_draw_scaling(&svg, stages, count);
    return gs_write_text(job, own->chart, &svg);
}

const gs_operation gs_bench_operation = {
    .name = "bench",
    .own_options = own_options,
    .own_size = sizeof(bench_options),
    .run = bench,
};
