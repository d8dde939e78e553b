#include "mpi/study/outcome.h"

#include "mpi/job/loop.h"
#include "src/base/peak_memory.h"

#include <string.h>

enum { CURVE_POINTS = 200 };

static void save_curve(gs_comm *comm, const gs_trial *trial, gs_state *saved) {
    GS_SCRATCH(scratch);
    const gs_roc_curve roc =
        gs_roc_build(scratch, comm, trial->scored, trial->first[trial->models]);
    int64_t points;
    const gs_roc_point *sampled = gs_roc_sample(scratch, comm, &roc, CURVE_POINTS, &points);
    double *curve = gs_state_put(saved, "ranking", GS_F64, points, 3, NULL)->data;
    for (int64_t i = 0; i < points; i++, curve += 3) {
        curve[0] = sampled[i].score;
        curve[1] = (double)sampled[i].thieves;
        curve[2] = (double)sampled[i].honest;
    }
}

static gs_status run_trial(gs_job *job, gs_comparison *comparison, const gs_setup *setup,
                           const char *name) {
    GS_SCRATCH(scratch);
    const gs_training_set *set;
    GS_TRY(gs_training_set_cached(job, &comparison->sets, setup, &set));
    gs_peak_memory_restart();
    double seconds = -gs_now();
    gs_split split;
    GS_TRY(gs_split_plan(job, scratch, &setup->options, set, &set->labelled, &split));
    gs_shared_features shared = {gs_state_group(comparison->state, "features"), 0};
    gs_trial trial;
    GS_TRY(gs_trial_run(job, scratch, setup, &split, gs_state_group(comparison->state, "trial"),
                        &shared, &trial));
    seconds += gs_now() + set->seconds + shared.seconds_saved;
    gs_max_f64(job->comm, &seconds, 1);
    gs_state_remove(comparison->state, "trial");
    gs_state *saved = gs_state_group(gs_state_group(comparison->state, "outcomes"), name);
    gs_state_put_real(saved, "seconds", seconds);
    gs_state_put_int(saved, "peak_bytes", gs_largest(job->comm, gs_peak_memory()));
    gs_state_put(saved, "metrics", GS_F64, GS_METRICS, 1, trial.overall.value);
    save_curve(job->comm, &trial, saved);
    gs_bootstrap(
        job->comm, trial.scored, (int64_t[]){0, trial.first[trial.models]}, 1,
        setup->options.common.seed,
        gs_state_put(saved, "redraws", GS_F64, comparison->redraw_count, GS_REDRAWN_METRICS, NULL)
            ->data,
        comparison->redraw_count);
    return gs_pause_point(job);
}

static gs_status load_outcome(gs_pool *pool, const gs_state *saved, gs_outcome *outcome,
                              gs_error *error) {
    const gs_state *metrics, *redraws, *ranking;
    GS_TRY(gs_state_get_real(saved, "seconds", &outcome->seconds, error));
    GS_TRY(gs_state_get_int(saved, "peak_bytes", 0, INT64_MAX, &outcome->peak_bytes, error));
    GS_TRY(gs_state_get(saved, "metrics", GS_F64, GS_METRICS, 1, &metrics, error));
    GS_TRY(gs_state_get(saved, "redraws", GS_F64, outcome->redraw_count, GS_REDRAWN_METRICS,
                        &redraws, error));
    GS_TRY(gs_state_get(saved, "ranking", GS_F64, GS_ANY, 3, &ranking, error));
    memcpy(outcome->metrics.value, metrics->data, sizeof outcome->metrics.value);
    outcome->redraws = redraws->data;
    gs_roc_point *curve = GS_NEW(pool, gs_roc_point, ranking->rows);
    const double *point = ranking->data;
    for (int64_t i = 0; i < ranking->rows; i++, point += 3)
        curve[i] = (gs_roc_point){point[0], (int64_t)point[1], (int64_t)point[2]};
    outcome->curve = curve;
    outcome->curve_points = ranking->rows;
    return GS_OK;
}

gs_status gs_comparison_outcome(gs_job *job, gs_pool *pool, gs_comparison *comparison,
                                const gs_setup *setup, gs_outcome *outcome) {
    gs_options options = setup->options;
    options.method.name = gs_method_name(pool, &setup->method);
    const char *name = gs_format(pool, "%s %016llx", options.method.name,
                                 (unsigned long long)gs_options_hash(&options, GS_MODEL_OPTIONS));
    const gs_state *outcomes = gs_state_group(comparison->state, "outcomes");
    if (!gs_state_find(outcomes, name))
        GS_TRY(run_trial(job, comparison, setup, name));
    *outcome = (gs_outcome){.redraw_count = comparison->redraw_count};
    return load_outcome(pool, gs_state_find(outcomes, name), outcome, &job->error);
}
