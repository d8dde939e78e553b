#include "mpi/stats/bootstrap.h"

#include "mpi/stats/sort.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <math.h>
#include <stdlib.h>

static const double PRECISION_UNIT = 0x1p28;

// All int64, so that ranks can sum it.
typedef struct {
    int64_t confusion[2][2];
    int64_t half_pairs, precision_sum;
} tally;

enum { TALLY_MEMBERS = sizeof(tally) / sizeof(int64_t) };

// The group's weight in one resample, by inverting the Poisson distribution function.
static int64_t copies(uint64_t stream, uint64_t group) {
    static const double at_most[] = {0.36787944, 0.73575888, 0.91969860, 0.98101184,
                                     0.99634015, 0.99940582, 0.99991676};
    const double draw = gs_uniform(gs_draw(stream, group));
    int64_t count = 0;
    for (int i = 0; i < GS_COUNT(at_most); i++)
        count += draw >= at_most[i];
    return count;
}

static int64_t class_size(const tally *counts, bool thief) {
    return counts->confusion[thief][0] + counts->confusion[thief][1];
}

// Walks down this rank's run of the ranking. `above` counts the meters of the ranks before it.
static tally walk(const gs_scored *sorted, int64_t count, uint64_t stream, const tally *above) {
    tally own = {0};
    int64_t thieves = class_size(above, true), honest = class_size(above, false);
    for (int64_t i = 0; i < count;) {
        int64_t tied[2] = {0};
        for (const double score = sorted[i].score; i < count && sorted[i].score == score; i++) {
            const int64_t weight = copies(stream, sorted[i].group);
            tied[sorted[i].thief] += weight;
            own.confusion[sorted[i].thief][sorted[i].flagged] += weight;
        }
        own.half_pairs += tied[0] * (2 * thieves + tied[1]);
        thieves += tied[1];
        honest += tied[0];
        if (tied[1])
            own.precision_sum +=
                tied[1] * (int64_t)(PRECISION_UNIT * (double)thieves / (double)(thieves + honest));
    }
    return own;
}

static gs_metrics figures_of(const tally *counts) {
    gs_metrics metrics = gs_metrics_of_counts(&counts->confusion[0][0]);
    const double thieves = (double)class_size(counts, true);
    const double pairs = thieves * (double)class_size(counts, false);
    metrics.value[GS_AUC] = pairs > 0 ? (double)counts->half_pairs / (2 * pairs) : NAN;
    metrics.value[GS_AVERAGE_PRECISION] =
        thieves > 0 ? (double)counts->precision_sum / PRECISION_UNIT / thieves : NAN;
    return metrics;
}

// The first pass counts each rank's weighted meters, so that the second knows how many rank above
// its own. No rank needs the last rank's counts.
static tally *tally_part(gs_pool *pool, gs_comm *comm, const gs_scored *meters, int64_t count,
                         uint64_t seed, int64_t redraws) {
    GS_SCRATCH(scratch);
    const gs_scored *sorted =
        gs_sort(scratch, comm, gs_copy(scratch, meters, count, sizeof *meters), count,
                sizeof *meters, (gs_order){gs_highest_score_first}, &count);
    tally *tallies = GS_NEW(pool, tally, redraws);
    for (int64_t r = 0; comm->rank + 1 < comm->size && r < redraws; r++)
        tallies[r] = walk(sorted, count, gs_stream(seed, "bootstrap", r), &(tally){0});
    gs_sum_before(comm, (int64_t *)tallies, redraws * TALLY_MEMBERS);
    for (int64_t r = 0; r < redraws; r++)
        tallies[r] = walk(sorted, count, gs_stream(seed, "bootstrap", r), &tallies[r]);
    gs_sum_i64(comm, (int64_t *)tallies, redraws * TALLY_MEMBERS);
    return tallies;
}

void gs_bootstrap(gs_comm *comm, const gs_scored *meters, const int64_t *first, int parts,
                  uint64_t seed, gs_redraw *redraws, int64_t redraw_count) {
    GS_SCRATCH(scratch);
    gs_metrics *figures = GS_NEW(scratch, gs_metrics, redraw_count * parts);
    for (int k = 0; k < parts; k++) {
        const tally *tallies = tally_part(scratch, comm, meters + first[k], first[k + 1] - first[k],
                                          seed, redraw_count);
        for (int64_t r = 0; r < redraw_count; r++)
            figures[r * parts + k] = figures_of(&tallies[r]);
    }
    for (int64_t r = 0; r < redraw_count; r++) {
        const gs_metrics mean = gs_metrics_mean(figures + r * parts, parts);
        for (int m = 0; m < GS_REDRAWN_METRICS; m++)
            redraws[r].value[m] = mean.value[m];
    }
}

gs_confidence_interval gs_bootstrap_interval(const gs_redraw *redraws, const gs_redraw *rival,
                                             int64_t count, gs_metric metric) {
    GS_SCRATCH(scratch);
    double *values = GS_NEW(scratch, double, count);
    int64_t defined = 0;
    for (int64_t r = 0; r < count; r++) {
        values[defined] = redraws[r].value[metric] - (rival ? rival[r].value[metric] : 0);
        defined += !isnan(values[defined]);
    }
    if (!defined)
        return (gs_confidence_interval){NAN, NAN};
    qsort(values, (size_t)defined, sizeof *values, gs_rising_f64);
    const int64_t tail = defined / 40;
    return (gs_confidence_interval){values[tail], values[defined - 1 - tail]};
}
