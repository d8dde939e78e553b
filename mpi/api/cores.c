#include "mpi/api/cores.h"

#include "mpi/comm/environment.h"
#include "mpi/files/table_formats.h"
#include "mpi/job/control_group.h"
#include "src/base/numeric.h"
#include "src/options/value.h"

#include <fnmatch.h>
#include <fts.h>
#include <math.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The size of input from which a second rank saves time. `bench` always takes every core.
static const struct {
    const char *operation;
    double megabytes_for_two;
} WORK[] = {{"simulate", 64},       {"ingest", 768},      {"inject", 128},   {"info", 1024},
            {"train", 4},           {"score", 64},        {"explain", 64},   {"backtest", 2},
            {"evaluate", 64},       {"balance", 16},      {"compare", 1},    {"tune", 1},
            {"export", 32},         {"nilm train", 0.25}, {"nilm apply", 1}, {"nilm evaluate", 1},
            {"nilm compare", 0.25}, {"predict", 256},     {"bench", 0}};

static double simulated_bytes(gs_call *call) {
    return sizeof(float) * strtod(gs_call_option(call, "meters"), NULL) *
           strtod(gs_call_option(call, "days"), NULL) *
           strtod(gs_call_option(call, "steps-a-day"), NULL);
}

// Slurm does not always bind a job to the cores that it grants.
static double usable_cores(void) {
    cpu_set_t allowed;
    const double bound = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? CPU_COUNT(&allowed)
                             : (double)sysconf(_SC_NPROCESSORS_ONLN);
    const double granted = (double)gs_environment_number("SLURM_CPUS_ON_NODE");
    return fmin(fmin(bound, granted > 0 ? granted : INFINITY), gs_group_cpu_limit().limit);
}

// A byte of Parquet, or of a compressed file, is about as much work as ten of CSV.
static double work_a_byte(const char *name) {
    return gs_table_format_of(name) || !fnmatch("*.@(gz|zst|xz|bz2|zip)", name, FNM_EXTMATCH) ? 10
                                                                                              : 1;
}

// Stops counting at `enough`, since a folder may hold a million files.
static double bytes_under(gs_pool *pool, const char *path, double enough) {
    char *roots[] = {gs_format(pool, "%s", path), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, NULL);
    if (!walk)
        return 0;
    double bytes = 0;
    for (const FTSENT *entry; bytes < enough && (entry = fts_read(walk));)
        if (entry->fts_info == FTS_F)
            bytes += (double)entry->fts_statp->st_size * work_a_byte(entry->fts_name);
    fts_close(walk);
    return bytes;
}

// Each rank adds about the same time for its start and its messages, and divides the work further.
// The sum of the two is least when the ranks grow with the root of the work.
static int ranks_for_work(gs_call *call, double bytes) {
    double unit = INFINITY;
    for (int i = 0; i < GS_COUNT(WORK); i++)
        if (!strcmp(WORK[i].operation, call->operation->name))
            unit = WORK[i].megabytes_for_two * 1e6 / 4;
    if (unit == INFINITY)
        return 1;
    const double cores = usable_cores();
    bytes += call->operation == &gs_simulate_operation ? simulated_bytes(call) : 0;
    for (int i = 0; i < call->input.path_count; i++)
        bytes += bytes_under(call->pool, call->input.paths[i], cores * cores * unit);
    return (int)fmax(1, fmin(cores, unit ? sqrt(bytes / unit) : INFINITY));
}

gs_status gs_choose_ranks(gs_call *call, double bytes, int *ranks) {
    gs_common_options chosen = call->options.common;
    gs_error *error = &call->job->error;
    const char *site_default = getenv("GRIDSIFT_RANKS");
    if (chosen.ranks == GS_UNSET && site_default && *site_default) {
        const gs_option *option = gs_option_find(gs_common_option_table, "ranks");
        GS_TRY(gs_error_within(error, gs_option_parse(option, site_default, &chosen, error),
                               "GRIDSIFT_RANKS"));
    }
    *ranks = chosen.ranks == GS_UNSET ? ranks_for_work(call, bytes) : (int)chosen.ranks;
    return GS_OK;
}
