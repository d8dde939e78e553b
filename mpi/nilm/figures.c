#include "mpi/nilm/figures.h"

#include "mpi/job/progress.h"

#include <math.h>

const gs_nilm_figure_name gs_nilm_figure_names[GS_NILM_FIGURES] = {
    {"mae", "MAE (W)", 2},         {"sae", "SAE", 3},       {"accuracy", "accuracy", 4},
    {"precision", "precision", 3}, {"recall", "recall", 3}, {"f1", "F1", 3}};

enum { ERROR, ESTIMATED, USED, SUMS };

typedef struct {
    gs_exact watts[SUMS];
    int64_t cells[2][2]; // [truly on][estimated on]
} tally;

static void add_stretch(tally *sums, const gs_decoder *decoder, const gs_stretch *stretch,
                        gs_portion portion, gs_estimate *estimates) {
    gs_cells own = gs_own_cells(stretch, portion);
    while (own.first < own.end && !gs_is_labelled(stretch, own.first))
        own.first++;
    gs_decode(decoder, stretch, own, estimates);
    for (int64_t cell = own.first; cell < own.end; cell++) {
        if (!gs_is_labelled(stretch, cell))
            continue;
        const double truth = stretch->watts[GS_APPLIANCE][cell];
        gs_exact_add(&sums->watts[ERROR], fabs(estimates[cell].watts - truth));
        gs_exact_add(&sums->watts[ESTIMATED], estimates[cell].watts);
        gs_exact_add(&sums->watts[USED], truth);
        sums->cells[truth > decoder->on_watts][estimates[cell].on_probability > 0.5f]++;
    }
}

static double share(int64_t part, int64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

static void derive(const double *watts, int64_t cells[2][2], double *figures) {
    const int64_t hits = cells[1][1], misses = cells[1][0], alarms = cells[0][1];
    const int64_t total = hits + misses + alarms + cells[0][0];
    figures[GS_NILM_MAE] = watts[ERROR] / (double)total;
    figures[GS_NILM_SAE] =
        watts[USED] > 0 ? fabs(watts[ESTIMATED] - watts[USED]) / watts[USED] : NAN;
    figures[GS_NILM_ACCURACY] = share(total - misses - alarms, total);
    figures[GS_NILM_PRECISION] = share(hits, hits + alarms);
    figures[GS_NILM_RECALL] = share(hits, hits + misses);
    figures[GS_NILM_F1] = share(2 * hits, 2 * hits + misses + alarms);
}

gs_nilm_figures gs_nilm_measure(gs_job *job, const gs_decoder *decoder, const gs_houses *houses,
                                gs_portion portion) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    tally sums = {0};
    gs_estimate *estimates = GS_NEW(scratch, gs_estimate, GS_STRETCH_CELLS);
    gs_progress progress = gs_progress_begin(job, "estimating", 0);
    for (int64_t i = 0; i < houses->own_count; i++) {
        add_stretch(&sums, decoder, &houses->own[i], portion, estimates);
        gs_progress_show(&progress, i + 1, houses->own_count, "");
    }
    gs_progress_end(&progress);
    gs_sum_exact(job->comm, sums.watts, SUMS);
    gs_sum_i64(job->comm, (int64_t *)sums.cells, sizeof sums.cells / sizeof(int64_t));
    double watts[SUMS];
    for (int i = 0; i < SUMS; i++)
        watts[i] = gs_exact_value(&sums.watts[i]);
    int64_t never_on[2][2] = {{sums.cells[0][0] + sums.cells[0][1]},
                              {sums.cells[1][0] + sums.cells[1][1]}};
    gs_nilm_figures figures = {never_on[0][0] + never_on[1][0]};
    derive(watts, sums.cells, figures.of_model);
    derive((double[SUMS]){watts[USED], 0, watts[USED]}, never_on, figures.of_zero);
    return figures;
}
