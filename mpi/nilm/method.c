#include "mpi/nilm/method.h"

#include "src/base/text_buffer.h"
#include "src/readings/period.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const gs_nilm_method METHODS[] = {
    {"arnn", gs_arnn, NULL, 0, 96000, 0.003, 1},
    {"seq2point", gs_seq2point, NULL, 99, 128000, 0.0005, 1, .midpoint = true, .wide = true},
    {"seq2seq", gs_seq2seq, NULL, 99, 128000, 0.0005, 0.1, .wide = true},
    {"dae", gs_denoising_autoencoder, NULL, 99, 256000, 0.003, 0.1},
    {"lstm", gs_lstm_to_point, NULL, 99, 128000, 0.001, 1, .midpoint = true},
    {"knn", NULL, &gs_knn_stage, 99, 32000, .midpoint = true},
    {"rf", NULL, &gs_rf_stage, 99, 64000, .midpoint = true},
    {"xgb", NULL, &gs_xgb_stage, 99, 256000, .midpoint = true},
    {"svr", NULL, &gs_svr_stage, 99, 32000, .midpoint = true},
};

// A partly covered cell of a kettle is far from off, so the gate opens by this power at the latest.
static const double HIGHEST_GATE_WATTS = 200;
// A usual budget is no more than this many windows a cell, so that little data trains quickly.
enum { USUAL_EPOCHS = 4, LEAST_USUAL_WINDOWS = 8000, MOST_KEPT_WINDOWS = 1000000 };
// Beyond this length, the usual budget falls as the windows grow.
enum { LONG_WINDOW = 128 };
enum { SHORTEST_USUAL_WINDOW = 64, LONGEST_USUAL_WINDOW = 256, WINDOWS_OVER_A_CELL = 8 };
enum { LEAST_USUAL_BATCH = 64, LARGEST_USUAL_BATCH = 4096, ENOUGH_STEPS = 4000 };

static void apply_protocol(const gs_nilm_method *method, gs_nilm_options *recipe) {
    const bool paper = recipe->protocol == GS_PAPER_PROTOCOL;
    recipe->on_watts = gs_real_or(recipe->on_watts, gs_usual_on_watts(recipe->appliance));
    recipe->gate_watts = gs_real_or(recipe->gate_watts,
                                    fmin(recipe->on_watts, paper ? INFINITY : HIGHEST_GATE_WATTS));
    recipe->absolute_weight =
        gs_real_or(recipe->absolute_weight, paper ? 0 : method->absolute_weight);
    recipe->on_share = gs_real_or(recipe->on_share, paper ? 0 : 0.35);
    recipe->busy_share = gs_real_or(recipe->busy_share, paper ? 0 : 0.6);
    recipe->augment = gs_real_or(recipe->augment, paper ? 0 : 1);
    recipe->scaling =
        (int)gs_int_or(recipe->scaling, paper ? GS_MIN_MAX_SCALING : GS_RELATIVE_SCALING);
    recipe->shortcuts = (int)gs_int_or(recipe->shortcuts, !paper);
    recipe->hard_gate = (int)gs_int_or(recipe->hard_gate, !paper);
}

// A midpoint is a noise-free target, which wants deeper trees than theft does.
static void choose_trees(const gs_stage *stage, gs_tree_options *tree) {
    if (stage == &gs_rf_stage) {
        tree->trees = gs_int_or(tree->trees, 100);
        tree->min_leaf = gs_int_or(tree->min_leaf, 5);
    } else if (stage == &gs_xgb_stage) {
        tree->trees = gs_int_or(tree->trees, 300);
        tree->depth = tree->leaves == GS_UNSET ? gs_int_or(tree->depth, 8) : tree->depth;
        tree->learning_rate = gs_real_or(tree->learning_rate, 0.1);
    }
}

gs_status gs_nilm_method_choose(gs_options *options, const gs_nilm_method **method,
                                gs_error *error) {
    GS_SCRATCH(scratch);
    gs_nilm_options *recipe = &options->nilm;
    if (!recipe->appliance || !*recipe->appliance)
        return GS_FAIL_USAGE(error, "name the appliance to learn, as in --appliance kettle");
    gs_text names = {.pool = scratch};
    for (*method = METHODS; *method < METHODS + GS_COUNT(METHODS); ++*method) {
        gs_text_add(&names, "%s%s", names.size ? ", " : "", (*method)->name);
        if (strcmp((*method)->name, recipe->method) != 0)
            continue;
        apply_protocol(*method, recipe);
        choose_trees((*method)->stage, &options->tree);
        if ((*method)->architecture)
            recipe->rate = gs_real_or(recipe->rate, (*method)->rate);
        return GS_OK;
    }
    return GS_FAIL_USAGE(error, "'%s' is not a method of load disaggregation; choose from %s",
                         recipe->method, names.bytes);
}

static int64_t window_for(const gs_habits *habits) {
    int64_t window = SHORTEST_USUAL_WINDOW;
    while (window < LONGEST_USUAL_WINDOW && (double)window < habits->activation_cells)
        window *= 2;
    return window;
}

static int64_t choose_budget(const gs_nilm_method *method, const gs_habits *habits,
                             const gs_nilm_options *recipe) {
    if (recipe->epochs != GS_UNSET)
        return gs_min(gs_int_or(recipe->windows, INT64_MAX), recipe->epochs * habits->cells);
    const int64_t usual = method->windows * LONG_WINDOW / gs_max(recipe->window, LONG_WINDOW);
    return gs_int_or(recipe->windows,
                     gs_min(usual, gs_max(USUAL_EPOCHS * habits->cells, LEAST_USUAL_WINDOWS)));
}

static int64_t batch_for(int64_t windows) {
    int64_t batch = LEAST_USUAL_BATCH;
    while (batch < LARGEST_USUAL_BATCH && windows >= 2 * batch * ENOUGH_STEPS)
        batch *= 2;
    return batch;
}

gs_status gs_nilm_method_size(const gs_nilm_method *method, const gs_habits *habits,
                              gs_nilm_options *recipe, gs_error *error) {
    recipe->window =
        gs_int_or(recipe->window, method->window ? method->window : window_for(habits));
    const int64_t overlap = recipe->protocol == GS_PAPER_PROTOCOL ? 1 : WINDOWS_OVER_A_CELL;
    recipe->stride = gs_int_or(recipe->stride, recipe->window / overlap);
    if (recipe->stride > recipe->window)
        return GS_FAIL_USAGE(error, "--stride can be at most the window's length, %" PRId64,
                             recipe->window);
    recipe->windows = choose_budget(method, habits, recipe);
    if (method->stage == &gs_knn_stage && recipe->windows > MOST_KEPT_WINDOWS)
        return GS_FAIL_USAGE(error, "knn keeps every window, so --windows can be at most %d",
                             MOST_KEPT_WINDOWS);
    recipe->batch = gs_int_or(recipe->batch, batch_for(recipe->windows));
    return GS_OK;
}

gs_status gs_nilm_step(const gs_nilm_options *recipe, int64_t *step, gs_error *error) {
    *step = 0;
    if (!recipe->step)
        return GS_OK;
    *step = gs_parse_step(recipe->step, 1);
    if (*step >= 1 && *step <= GS_LONGEST_INTERVAL)
        return GS_OK;
    return GS_FAIL_USAGE(error, "--step: '%s' is not a step from 1s to 1h, such as 30s or 1min",
                         recipe->step);
}
