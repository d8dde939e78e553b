#include "mpi/train/binning.h"
#include "mpi/train/boost/round.h"
#include "src/base/numeric.h"

static int64_t count_thieves(const gs_rows *rows) {
    int64_t thieves = 0;
    for (int64_t i = 0; i < rows->count; i++)
        thieves += gs_is_thief(rows, i);
    return thieves;
}

static gs_boost_counts count_rows(gs_comm *comm, const gs_training *training) {
    int64_t counts[] = {training->train.count, count_thieves(&training->train),
                        training->validation.count, count_thieves(&training->validation)};
    gs_sum_i64(comm, counts, GS_COUNT(counts));
    return (gs_boost_counts){counts[0], counts[1], counts[2], counts[3]};
}

static gs_boost_rows prepare_rows(gs_pool *pool, const gs_booster *booster, const gs_rows *rows,
                                  int64_t total, int64_t thieves) {
    return (gs_boost_rows){gs_score_rows(pool, rows), gs_bin_columns(pool, &booster->bins, rows),
                           (double)total + (booster->loss.thief_weight - 1.0) * (double)thieves};
}

// Regression starts from the mean, and measures gradients against the farthest target.
static gs_status centre_targets(gs_job *job, gs_booster *booster) {
    const gs_scored_rows *rows = &booster->train.scored;
    gs_exact sum = {0};
    for (int64_t i = 0; i < rows->count; i++)
        gs_exact_add(&sum, rows->targets[i]);
    gs_sum_exact(job->comm, &sum, 1);
    booster->base = (float)(gs_exact_value(&sum) / booster->train.weight);
    double reach = 0x1p-64;
    for (int64_t i = 0; i < rows->count; i++)
        reach = fmax(reach, fabs((double)rows->targets[i] - booster->base));
    gs_max_f64(job->comm, &reach, 1);
    if (!isfinite(booster->base) || reach > 0x1p64)
        return GS_FAIL(&job->error, "a value to be predicted is missing or too large");
    booster->loss.reach = (float)reach;
    return GS_OK;
}

gs_status gs_booster_prepare(gs_pool *pool, gs_job *job, gs_booster_kind kind,
                             const gs_training *training, gs_booster *booster) {
    const gs_boost_counts counts = count_rows(job->comm, training);
    const gs_boost_settings *settings = &booster->settings;
    *booster = (gs_booster){.comm = job->comm, .seed = training->seed};
    GS_TRY(gs_choose_boost_settings(kind, training, counts, &booster->settings, &job->error));
    if (gs_any(job->comm, training->train.count > UINT32_MAX))
        return GS_FAIL(&job->error, "boosting takes at most 4 billion rows a rank; use more ranks");
    booster->loss = (gs_loss){settings->loss, (float)settings->thief_weight, 1};
    booster->bins =
        gs_agree_bins(pool, job->comm, &training->train, settings->bins, training->seed);
    booster->train = prepare_rows(pool, booster, &training->train, counts.rows, counts.thieves);
    booster->validation = prepare_rows(pool, booster, &training->validation, counts.validation_rows,
                                       counts.validation_thieves);
    const gs_binned_columns *columns = &booster->train.columns;
    booster->bundled = gs_bundle_rows(pool, &booster->bins, columns, settings->bundling);
    booster->features_a_tree =
        gs_max(1, lround(settings->feature_share * (double)columns->features));
    booster->grower = gs_grower_create(pool, job->comm, &booster->bins, columns, &booster->bundled,
                                       booster->features_a_tree, settings->shape, settings->rules);
    if (settings->loss == GS_SQUARED_LOSS)
        return centre_targets(job, booster);
    const double odds = (double)counts.thieves / (double)(counts.rows - counts.thieves);
    booster->base = (float)log(settings->thief_weight * odds);
    return GS_OK;
}
