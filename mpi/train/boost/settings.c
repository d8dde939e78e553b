#include "mpi/train/boost/settings.h"

#include "src/base/numeric.h"
#include "src/tree/trees.h"

#include <math.h>

// Small tables are noisy and cheap, so they learn slowly with small trees. From SMALL_ROWS to
// LARGE_ROWS the defaults move towards fewer and larger steps.
static const double SMALL_ROWS = 5e4, LARGE_ROWS = 1e6;
enum { ROWS_FOR_A_FLOOR = 5000, FEWEST_FEATURES = 32 };
// A change in validation loss counts as noise if it is within the loss of this many average rows.
enum { NOISY_ROWS = 8 };

double gs_by_rows(int64_t rows, double small, double large) {
    const double position = log((double)rows / SMALL_ROWS) / log(LARGE_ROWS / SMALL_ROWS);
    return small * pow(large / small, fmin(fmax(position, 0), 1));
}

static gs_tree_limits choose_limits(gs_booster_kind kind, const gs_tree_options *options,
                                    int64_t rows) {
    const int64_t usual_leaves = lround(gs_by_rows(rows, 15, 63));
    const bool level_wise = kind != GS_GBDT, leaves_given = options->leaves != GS_UNSET;
    const int64_t usual_depth = kind == GS_XGB ? lround(log2((double)usual_leaves)) : 1;
    const int64_t depth = gs_int_or(options->depth, level_wise && !leaves_given ? usual_depth : 0);
    const int64_t full = depth ? (int64_t)1 << gs_min(depth, 32) : INT32_MAX;
    const int64_t leaves = gs_int_or(options->leaves, level_wise && depth ? full : usual_leaves);
    return (gs_tree_limits){gs_min(gs_min(leaves, full), GS_MOST_GROWN_LEAVES),
                            depth ? depth : GS_DEEPEST_TREE, level_wise};
}

// If the user asks for few trees, the rate is raised so that they can still fit the data.
static double usual_rate(const gs_tree_options *options, int64_t rows) {
    const double for_trees = options->trees == GS_UNSET ? 0 : 5 / (double)options->trees;
    return fmax(gs_by_rows(rows, 0.02, 0.1), fmin(for_trees, 0.3));
}

// The lower the rate, the more trees there are to give every feature its turn. At a higher one, a
// tree sees a few panels of features at least, and some of them are chosen by their gain.
static void choose_features(const gs_tree_options *options, int64_t features,
                            gs_boost_settings *settings) {
    const double haste = fmin(fmax((settings->rate - 0.03) / 0.07, 0), 1), all = (double)features;
    const double usual = fmin(1, ((0.3 - 0.1 * haste) * all + haste * GS_LANES) / all);
    settings->feature_share =
        gs_real_or(options->feature_sample,
                   fmax(usual, fmin(10 * settings->rate, fmin(1, FEWEST_FEATURES / all))));
    settings->favoured_share = options->feature_sample == GS_UNSET ? haste * 0.35 : 0;
}

static void choose_for_gradients(const gs_tree_options *options, gs_boost_counts counts,
                                 int64_t features, gs_boost_settings *settings) {
    const double rate = gs_real_or(options->learning_rate, usual_rate(options, counts.rows));
    const double rate_times_rounds = counts.validation_rows ? 60 : gs_by_rows(counts.rows, 5, 30);
    settings->rate = rate;
    settings->rounds =
        gs_int_or(options->trees, gs_clamp(lround(rate_times_rounds / rate), 50, 5000));
    settings->patience = gs_clamp(lround(2 / rate), 20, 500);
    choose_features(options, features, settings);
    settings->rules.l2 = gs_real_or(options->l2, 2);
    settings->rules.least_rows = gs_int_or(options->min_leaf, gs_clamp(counts.rows / 100, 1, 10));
    settings->rules.least_hessian = gs_real_or(options->min_hessian, 1e-3);
}

static void choose_for_adaboost(const gs_tree_options *options, gs_boost_settings *settings) {
    settings->loss = GS_EXPONENTIAL_LOSS;
    settings->rate = gs_real_or(options->learning_rate, 1);
    settings->rounds = gs_int_or(options->trees, 200);
    settings->patience = 50;
    settings->feature_share = gs_real_or(options->feature_sample, 1);
    settings->rules.l2 = gs_real_or(options->l2, 0);
    settings->rules.least_rows = gs_int_or(options->min_leaf, 1);
    settings->rules.least_hessian = gs_real_or(options->min_hessian, 0);
}

static gs_status check_request(gs_booster_kind kind, const gs_training *training,
                               gs_boost_counts counts, gs_error *error) {
    const bool classify = training->task == GS_CLASSIFY;
    if (training->options.tree.leaves > GS_MOST_GROWN_LEAVES)
        return GS_FAIL_USAGE(error, "--leaves can be at most %d for boosted trees",
                             GS_MOST_GROWN_LEAVES);
    if (kind == GS_ADABOOST && !classify)
        return GS_FAIL_USAGE(error, "adaboost only classifies; use gbdt or xgb");
    if (!counts.rows || !training->train.table->columns->steps)
        return GS_FAIL(error, "boosting has no %s to train on", counts.rows ? "features" : "rows");
    if (classify && (!counts.thieves || counts.thieves == counts.rows))
        return GS_FAIL(error, "boosting needs both classes, but its training rows hold no %s",
                       counts.thieves ? "honest meter" : "thief");
    return GS_OK;
}

gs_status gs_choose_boost_settings(gs_booster_kind kind, const gs_training *training,
                                   gs_boost_counts counts, gs_boost_settings *settings,
                                   gs_error *error) {
    GS_TRY(check_request(kind, training, counts, error));
    const gs_tree_options *options = &training->options.tree;
    const bool classify = training->task == GS_CLASSIFY;
    *settings = (gs_boost_settings){.loss = classify ? GS_LOGISTIC_LOSS : GS_SQUARED_LOSS,
                                    .bins = (int)gs_int_or(options->bins, GS_BIN_SLOTS - 1),
                                    .bundling = options->bundling,
                                    .limits = choose_limits(kind, options, counts.rows),
                                    .rules.least_gain = options->min_gain,
                                    .row_share = gs_real_or(options->row_sample, 1),
                                    .goss_top = options->goss_top,
                                    .goss_rest = options->goss_rest,
                                    .thief_weight = classify ? options->thief_weight : 1};
    settings->loss_noise = NOISY_ROWS / (double)gs_max(counts.validation_rows, 1);
    if (kind == GS_ADABOOST)
        choose_for_adaboost(options, settings);
    else
        choose_for_gradients(options, counts, training->train.table->columns->steps, settings);
    if (classify && options->balance_classes)
        settings->thief_weight *= (double)(counts.rows - counts.thieves) / (double)counts.thieves;
    const bool floor_helps = counts.rows >= ROWS_FOR_A_FLOOR && !settings->goss_top;
    const double usual_floor = floor_helps ? gs_by_rows(counts.rows, 0.125, 0.4) : 0;
    if (settings->loss == GS_LOGISTIC_LOSS)
        settings->gradient_floor = gs_real_or(options->gradient_floor, usual_floor);
    return GS_OK;
}
