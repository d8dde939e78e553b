#include "mpi/nilm/usage.h"

#include <math.h>

// A pause of up to this many seconds does not end an activation.
enum { LONGEST_PAUSE = 300 };
enum { CELLS, ON_CELLS, ACTIVE_CELLS, SQUARED_LENGTHS, COUNTS };
enum { HIGHEST_WATTS, HIGHEST_MAINS, NEGATED_LOWEST_MAINS, PEAKS };

typedef struct {
    int64_t counts[COUNTS];
    double peaks[PEAKS];
    gs_exact on_squares;
} tally;

static void add_activation(tally *sums, gs_cells activation) {
    const int64_t length = activation.end - activation.first;
    sums->counts[ACTIVE_CELLS] += length;
    sums->counts[SQUARED_LENGTHS] += length * length;
}

static void add_stretch(tally *sums, const gs_stretch *stretch, int appliance, double threshold) {
    const gs_cells own = gs_own_cells(stretch, GS_TRAINING_TIME);
    gs_cells activation = {0};
    for (int64_t cell = own.first; cell < own.end; cell++) {
        if (!gs_has_truth(stretch, appliance, cell))
            continue;
        const double watts = stretch->watts[GS_APPLIANCE + appliance][cell];
        const double mains = stretch->watts[GS_MAINS][cell], peaks[PEAKS] = {watts, mains, -mains};
        for (int i = 0; i < PEAKS; i++)
            sums->peaks[i] = fmax(sums->peaks[i], peaks[i]);
        sums->counts[CELLS]++;
        if (watts <= threshold)
            continue;
        sums->counts[ON_CELLS]++;
        gs_exact_add(&sums->on_squares, watts * watts);
        if ((cell - activation.end) * stretch->step > LONGEST_PAUSE) {
            add_activation(sums, activation);
            activation.first = cell;
        }
        activation.end = cell + 1;
    }
    add_activation(sums, activation);
}

gs_status gs_measure_usage(gs_job *job, const gs_houses *houses, int appliance, double threshold,
                           gs_usage_statistics *usage) {
    GS_SCRATCH(scratch);
    tally sums = {.peaks[NEGATED_LOWEST_MAINS] = -INFINITY};
    for (int64_t i = 0; i < houses->own_count; i++)
        add_stretch(&sums, &houses->own[i], appliance, threshold);
    gs_sum_i64(job->comm, sums.counts, COUNTS);
    gs_max_f64(job->comm, sums.peaks, PEAKS);
    gs_sum_exact(job->comm, &sums.on_squares, 1);
    const char *name = houses->request.appliances.items[appliance];
    if (!sums.counts[CELLS])
        return gs_houses_refuse(
            job, houses, 0,
            gs_format(scratch, "no house has readings of '%s' in the training time", name));
    if (!sums.counts[ON_CELLS])
        return gs_houses_refuse(job, houses, 0,
                                gs_format(scratch,
                                          "'%s' is never on in the training time: it reaches %g W, "
                                          "and --on-watts is %g",
                                          name, sums.peaks[HIGHEST_WATTS], threshold));
    *usage = (gs_usage_statistics){
        .cells = sums.counts[CELLS],
        .on_cells = sums.counts[ON_CELLS],
        .highest_watts = sums.peaks[HIGHEST_WATTS],
        .on_watts = sqrt(gs_exact_value(&sums.on_squares) / (double)sums.counts[ON_CELLS]),
        .lowest_mains = -sums.peaks[NEGATED_LOWEST_MAINS],
        .highest_mains = sums.peaks[HIGHEST_MAINS],
        .activation_cells =
            (double)sums.counts[SQUARED_LENGTHS] / (double)sums.counts[ACTIVE_CELLS]};
    return GS_OK;
}
