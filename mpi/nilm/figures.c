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

static void add_cell(tally *sums, gs_estimate estimate, double truth, double on_watts) {
    gs_exact_add(&sums->watts[ERROR], fabs(estimate.watts - truth));
    gs_exact_add(&sums->watts[ESTIMATED], estimate.watts);
    gs_exact_add(&sums->watts[USED], truth);
    sums->cells[truth > on_watts][estimate.on_probability > 0.5f]++;
}

// Returns the number of labelled cells.
static int64_t add_stretch(tally *sums, const gs_decoder *decoder, const gs_stretch *stretch,
                           gs_portion portion) {
    GS_SCRATCH(scratch);
    gs_cells own = gs_own_cells(stretch, portion);
    while (own.first < own.end && !gs_is_labelled(stretch, own.first))
        own.first++;
    if (own.first == own.end)
        return 0;
    gs_estimate(*estimates)[GS_STRETCH_CELLS] =
        gs_alloc_unset(scratch, stretch->appliances, sizeof *estimates);
    gs_decode(decoder, stretch, own, estimates);
    int64_t labelled = 0;
    for (int64_t cell = own.first; cell < own.end; cell++) {
        labelled += gs_is_labelled(stretch, cell);
        for (int a = 0; a < stretch->appliances; a++)
            if (gs_has_truth(stretch, a, cell))
                add_cell(&sums[a], estimates[a][cell], stretch->watts[GS_APPLIANCE + a][cell],
                         decoder->coding.targets[a].on_watts);
    }
    return labelled;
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

static gs_nilm_figures figures_of(gs_comm *comm, tally sums) {
    gs_sum_exact(comm, sums.watts, SUMS);
    gs_sum_i64(comm, (int64_t *)sums.cells, sizeof sums.cells / sizeof(int64_t));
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

static void take_means(gs_nilm_scores *scores, int appliances) {
    for (int i = 0; i < GS_NILM_FIGURES; i++) {
        double of_model = 0, of_zero = 0, count = 0;
        for (const gs_nilm_figures *one = scores->of; one < scores->of + appliances; one++)
            if (one->cells && !isnan(one->of_model[i]))
                of_model += one->of_model[i], of_zero += one->of_zero[i], count++;
        scores->mean.of_model[i] = count > 0 ? of_model / count : NAN;
        scores->mean.of_zero[i] = count > 0 ? of_zero / count : NAN;
    }
}

gs_nilm_scores gs_nilm_measure(gs_job *job, const gs_decoder *decoder, const gs_houses *houses,
                               gs_portion portion) {
    GS_TIMED(job, GS_PHASE_SCORE);
    GS_SCRATCH(scratch);
    const int appliances = decoder->coding.appliances;
    tally *sums = GS_NEW(scratch, tally, appliances);
    int64_t labelled = 0;
    gs_progress progress = gs_progress_begin(job, "estimating", 0);
    for (int64_t i = 0; i < houses->own_count; i++) {
        labelled += add_stretch(sums, decoder, &houses->own[i], portion);
        gs_progress_show(&progress, i + 1, houses->own_count, "");
    }
    gs_progress_end(&progress);
    gs_nilm_scores scores = {.mean.cells = gs_total(job->comm, labelled)};
    for (int a = 0; a < appliances; a++)
        scores.of[a] = figures_of(job->comm, sums[a]);
    take_means(&scores, appliances);
    return scores;
}
