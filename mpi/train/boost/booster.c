#include "mpi/train/boost/booster.h"

#include "mpi/train/binning.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/tree/sweep.h"

#include <float.h>

// Where thieves are rare, a Newton step from near zero probability would overshoot a hundredfold.
static const double LARGEST_LOGIT_STEP = 10;
// An AdaBoost tree without errors would otherwise get an infinite vote.
static const double LEAST_ERROR = 1e-4;

// The loss on the training rows is only shown, so a sample of them gives it.
static const double MEASURED_ROWS = 10000;

static int64_t count_thieves(const gs_rows *rows) {
    int64_t thieves = 0;
    for (int64_t i = 0; i < rows->count; i++)
        thieves += gs_is_thief(rows, i);
    return thieves;
}

static gs_boost_counts count_rows(gs_comm *comm, const gs_training *training) {
    int64_t counts[] = {training->train.count, count_thieves(&training->train),
                        training->validation.count};
    gs_sum_i64(comm, counts, GS_COUNT(counts));
    return (gs_boost_counts){counts[0], counts[1], counts[2]};
}

static gs_boost_rows prepare_rows(gs_pool *pool, const gs_booster *booster, const gs_rows *rows,
                                  double measured_share) {
    gs_boost_rows prepared = {gs_score_rows(pool, rows), gs_bin_columns(pool, &booster->bins, rows),
                              .measured = GS_NEW(pool, int64_t, rows->count)};
    int64_t counts[2] = {0};
    for (int64_t i = 0; i < rows->count; i++)
        if (gs_uniform(gs_draw(booster->seed, gs_row_key(rows, i))) < measured_share) {
            prepared.measured[prepared.measured_count++] = i;
            counts[gs_is_thief(rows, i)]++;
        }
    gs_sum_i64(booster->comm, counts, 2);
    prepared.weight = (double)counts[0] + booster->loss.thief_weight * (double)counts[1];
    return prepared;
}

// Regression starts from the mean target. The largest distance from it sets the gradients' scale.
static gs_status centre_targets(gs_job *job, gs_booster *booster, int64_t total) {
    const gs_scored_rows *rows = &booster->train.scored;
    gs_exact sum = {0};
    for (int64_t i = 0; i < rows->count; i++)
        gs_exact_add(&sum, rows->targets[i]);
    gs_sum_exact(job->comm, &sum, 1);
    booster->base = (float)(gs_exact_value(&sum) / (double)total);
    double gradient_size = 0x1p-64;
    for (int64_t i = 0; i < rows->count; i++)
        gradient_size = fmax(gradient_size, fabs((double)rows->targets[i] - booster->base));
    gs_max_f64(job->comm, &gradient_size, 1);
    if (!isfinite(booster->base) || gradient_size > 0x1p64)
        return GS_FAIL(&job->error, "a value to be predicted is missing or too large");
    booster->loss.gradient_size = (float)gradient_size;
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
    booster->loss = (gs_loss){
        .kind = settings->loss, .thief_weight = (float)settings->thief_weight, .gradient_size = 1};
    booster->bins =
        gs_agree_bins(pool, job->comm, &training->train, settings->bins, training->seed);
    booster->train =
        prepare_rows(pool, booster, &training->train, MEASURED_ROWS / (double)counts.rows);
    booster->validation = prepare_rows(pool, booster, &training->validation, 1);
    const gs_binned_columns *columns = &booster->train.columns;
    booster->bundled = gs_bundle_rows(pool, &booster->bins, columns, settings->bundling);
    booster->features = gs_feature_draw_create(pool, &booster->bins, settings->feature_share,
                                               settings->favoured_share);
    booster->grower = gs_grower_create(pool, job->comm, &booster->bins, columns, &booster->bundled,
                                       booster->features.wanted, settings->limits, settings->rules);
    if (settings->loss == GS_SQUARED_LOSS)
        return centre_targets(job, booster, counts.rows);
    const double odds = (double)counts.thieves / (double)(counts.rows - counts.thieves);
    booster->base = (float)log(settings->thief_weight * odds);
    return GS_OK;
}

static gs_sampling choose_sampling(gs_pool *pool, const gs_booster *booster, int64_t round) {
    const gs_boost_settings *settings = &booster->settings;
    gs_sampling sampling = {.stream = gs_stream(booster->seed, "row sample", round),
                            .group_share = (float)settings->row_share,
                            .floor = (float)settings->gradient_floor};
    if (settings->goss_top > 0) {
        int64_t *counts = GS_NEW(pool, int64_t, GS_SIZE_CLASSES);
        gs_count_sizes(&booster->loss, &booster->train.scored, counts);
        gs_sum_i64(booster->comm, counts, GS_SIZE_CLASSES);
        gs_choose_goss(counts, settings->goss_top, settings->goss_rest, &sampling);
    }
    return sampling;
}

static gs_growth grow(gs_pool *pool, const gs_booster *booster, int64_t round) {
    const gs_scored_rows *rows = &booster->train.scored;
    const gs_sampling sampling = choose_sampling(pool, booster, round);
    gs_entry *entries = booster->grower.entries[0];
    gs_gradient_bounds bounds;
    const int64_t count = gs_draw_entries(&booster->loss, rows, &sampling, entries, &bounds);
    int64_t sums[] = {bounds.gradient, bounds.hessian, count};
    gs_sum_i64(booster->comm, sums, GS_COUNT(sums));
    bounds = (gs_gradient_bounds){sums[0], sums[1]};
    const gs_gradient_scale scale =
        gs_quantise_entries(&booster->loss, rows, sampling.stream, bounds, entries, count);
    const int32_t *features = gs_draw_features(pool, &booster->features,
                                               gs_stream(booster->seed, "feature sample", round));
    const gs_histogram_plan plan = gs_plan_histograms(pool, &booster->bins, &booster->bundled,
                                                      features, booster->features.wanted);
    return gs_grow_tree(pool, &booster->grower, &plan, count, sums[2], scale);
}

static void set_newton_steps(const gs_boost_settings *settings, gs_grown_node *nodes,
                             int64_t count) {
    const double limit = settings->loss == GS_LOGISTIC_LOSS ? LARGEST_LOGIT_STEP : INFINITY;
    for (int64_t n = 1; n < count; n++) {
        const double step = -nodes[n].gradient / (nodes[n].hessian + settings->rules.l2);
        nodes[n].value = (float)(settings->rate * fmin(fmax(step, -limit), limit));
    }
}

// AdaBoost: each leaf votes for its heavier class. The size of the vote is the log-odds that the
// tree is right, over the weighted rows.
static void set_votes(const gs_boost_settings *settings, gs_grown_node *nodes, int64_t count) {
    double margin = 0;
    for (int64_t n = 1; n < count; n++)
        margin += nodes[n].left ? 0 : fabs(nodes[n].gradient) / nodes[0].hessian;
    const double error = fmax((1 - margin) / 2, LEAST_ERROR);
    const double vote = settings->rate * log((1 - error) / error);
    for (int64_t n = 1; n < count; n++)
        nodes[n].value = (float)(nodes[n].gradient < 0 ? vote : -vote);
}

static gs_node saved_node(const gs_bins *bins, const gs_grown_node *node) {
    const float cover = node->hessian > 0 ? fmaxf((float)node->hessian, FLT_MIN) : 1;
    if (!node->left)
        return (gs_node){.feature = GS_LEAF, .value = node->value, .cover = cover};
    return (gs_node){.feature = node->cut.feature,
                     .threshold = bins->of[node->cut.feature].upper[node->cut.last_left],
                     .left = node->left,
                     .missing_left = node->cut.missing_left,
                     .cover = cover};
}

static int64_t sum_loss(const gs_loss *loss, const gs_boost_rows *rows) {
    enum { BLOCK = 512 };
    float scores[BLOCK], targets[BLOCK];
    int64_t sum = 0;
    for (int64_t first = 0; first < rows->measured_count; first += BLOCK) {
        const int64_t count = gs_min(BLOCK, rows->measured_count - first);
        for (int64_t i = 0; i < count; i++) {
            scores[i] = rows->scored.scores[rows->measured[first + i]];
            targets[i] = rows->scored.targets[rows->measured[first + i]];
        }
        sum += gs_loss_sum(loss, scores, targets, count);
    }
    return sum;
}

static void add_and_measure(gs_booster *booster, const gs_growth *grown, double *losses) {
    gs_boost_rows *const sets[] = {&booster->train, &booster->validation};
    int64_t sums[GS_COUNT(sets)];
    for (int s = 0; s < GS_COUNT(sets); s++) {
        const gs_scored_rows *rows = &sets[s]->scored;
        gs_add_grown_tree(&sets[s]->columns, grown->nodes, grown->node_count, rows->scores);
        sums[s] = sum_loss(&booster->loss, sets[s]);
    }
    gs_sum_i64(booster->comm, sums, GS_COUNT(sets));
    for (int s = 0; s < GS_COUNT(sets); s++)
        losses[s] =
            sets[s]->weight > 0 ? gs_loss_value(&booster->loss, sums[s]) / sets[s]->weight : NAN;
}

gs_boosted_tree gs_boost_round(gs_pool *pool, gs_booster *booster, int64_t round) {
    const gs_growth grown = grow(pool, booster, round);
    if (booster->loss.kind == GS_EXPONENTIAL_LOSS)
        set_votes(&booster->settings, grown.nodes, grown.node_count);
    else
        set_newton_steps(&booster->settings, grown.nodes, grown.node_count);
    gs_boosted_tree tree = {.count = grown.node_count,
                            .nodes = GS_NEW(pool, gs_node, grown.node_count),
                            .gains = GS_NEW(pool, float, grown.node_count)};
    for (int64_t n = 0; n < tree.count; n++) {
        tree.nodes[n] = saved_node(&booster->bins, &grown.nodes[n]);
        tree.gains[n] = (float)grown.nodes[n].gain;
    }
    gs_note_gains(&booster->features, &(gs_tree){tree.nodes, (int32_t)tree.count}, tree.gains);
    add_and_measure(booster, &grown, tree.losses);
    return tree;
}
