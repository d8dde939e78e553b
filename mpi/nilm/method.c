#include "mpi/nilm/method.h"

#include "src/base/text_buffer.h"
#include "src/options/value.h"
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

// A usual budget is no more than this many windows a cell, so that little data trains quickly.
enum { USUAL_EPOCHS = 4, LEAST_USUAL_WINDOWS = 8000, MOST_KEPT_WINDOWS = 1000000 };
// Beyond this length, the usual budget falls as the windows grow.
enum { LONG_WINDOW = 128 };
enum { SHORTEST_USUAL_WINDOW = 64, LONGEST_USUAL_WINDOW = 256, WINDOWS_OVER_A_CELL = 8 };
enum { USUAL_MIDPOINTS = 4, FURTHER_WINDOWS = 8000 };
enum { LEAST_USUAL_BATCH = 64, LARGEST_USUAL_BATCH = 4096, ENOUGH_STEPS = 4000 };

static void apply_protocol(const gs_nilm_method *method, gs_nilm_options *nilm) {
    const bool paper = nilm->protocol == GS_PAPER_PROTOCOL;
    nilm->absolute_weight = gs_real_or(nilm->absolute_weight, paper ? 0 : method->absolute_weight);
    nilm->on_share = gs_real_or(nilm->on_share, paper ? 0 : nilm->appliances ? 0.6 : 0.35);
    nilm->busy_share = gs_real_or(nilm->busy_share, paper ? 0 : 0.6);
    nilm->augment = gs_real_or(nilm->augment, paper ? 0 : 1);
    nilm->scaling = (int)gs_int_or(nilm->scaling, paper ? GS_MIN_MAX_SCALING : GS_RELATIVE_SCALING);
    nilm->shortcuts = (int)gs_int_or(nilm->shortcuts, !paper);
    nilm->hard_gate = (int)gs_int_or(nilm->hard_gate, !paper);
    nilm->skip_idle = (int)gs_int_or(nilm->skip_idle, !paper);
    nilm->midpoints = gs_int_or(nilm->midpoints, paper ? 1 : USUAL_MIDPOINTS);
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
    gs_nilm_options *nilm = &options->nilm;
    gs_wanted wanted;
    GS_TRY(gs_wanted_parse(scratch, nilm, &wanted, error));
    gs_text names = {.pool = scratch};
    for (*method = METHODS; *method < METHODS + GS_COUNT(METHODS); ++*method) {
        gs_text_add(&names, "%s%s", names.size ? ", " : "", (*method)->name);
        if (strcmp((*method)->name, nilm->method) != 0)
            continue;
        if (wanted.names.count > 1 && (*method)->architecture != gs_arnn)
            return GS_FAIL_USAGE(error,
                                 "only arnn learns several appliances at once; train %s on one "
                                 "--appliance at a time",
                                 nilm->method);
        apply_protocol(*method, nilm);
        choose_trees((*method)->stage, &options->tree);
        if ((*method)->architecture)
            nilm->rate = gs_real_or(nilm->rate, (*method)->rate);
        return GS_OK;
    }
    return GS_FAIL_USAGE(error, "'%s' is not a method of load disaggregation; choose from %s",
                         nilm->method, names.bytes);
}

bool gs_nilm_method_uses(const gs_nilm_method *method, const char *option) {
    if (gs_is_option_among(
            option, "branches shortcuts gate-context gate-watts gate-weight hard-gate skip-idle"))
        return method->architecture == gs_arnn;
    if (gs_is_option_among(option, "batch network-rate absolute-weight"))
        return method->architecture;
    if (!strcmp(option, "midpoints"))
        return method->architecture && method->midpoint;
    if (!strcmp(option, "stride"))
        return !method->midpoint;
    if (gs_is_option_among(option, "thief-weight balance-classes gradient-floor"))
        return false; // these are for classes, and a power has none
    if (gs_is_option_among(option, "neighbours landmarks") ||
        gs_option_find(gs_tree_option_table, option))
        return method->stage && gs_stage_reads(method->stage, option);
    return true;
}

// Short appliances need many windows more than long ones need long windows, so a model of several
// stops at LONG_WINDOW.
static int64_t window_for(const gs_usage_statistics *usage, int appliances) {
    const int64_t longest = appliances > 1 ? LONG_WINDOW : LONGEST_USUAL_WINDOW;
    int64_t window = SHORTEST_USUAL_WINDOW;
    for (int a = 0; a < appliances; a++)
        while (window < longest && (double)window < usage[a].activation_cells)
            window *= 2;
    return window;
}

static int64_t choose_budget(const gs_nilm_method *method, const gs_usage_statistics *usage,
                             int appliances, const gs_nilm_options *nilm) {
    int64_t cells = 0;
    for (int a = 0; a < appliances; a++)
        cells = gs_max(cells, usage[a].cells);
    if (nilm->epochs != GS_UNSET)
        return gs_min(gs_int_or(nilm->windows, INT64_MAX), nilm->epochs * cells);
    // Every window teaches all the appliances, so each further one adds only a little.
    const int64_t for_all = method->windows + (appliances - 1) * FURTHER_WINDOWS;
    const int64_t usual = for_all * LONG_WINDOW / gs_max(nilm->window, LONG_WINDOW);
    return gs_int_or(nilm->windows,
                     gs_min(usual, gs_max(USUAL_EPOCHS * cells, LEAST_USUAL_WINDOWS)));
}

// With a pooled context ARNN learns faster, but for a single long-running appliance that gained
// nothing in unseen houses.
static bool prefers_pooled_context(const gs_nilm_method *method, const gs_coding *coding,
                                   const gs_nilm_options *nilm) {
    return method->architecture == gs_arnn && nilm->protocol == GS_OUR_PROTOCOL &&
           (coding->appliances > 1 || !gs_has_programme(coding->targets));
}

static int64_t batch_for(int64_t windows, bool small) {
    int64_t batch = small ? LEAST_USUAL_BATCH / 2 : LEAST_USUAL_BATCH;
    while (batch < LARGEST_USUAL_BATCH && windows >= 2 * batch * ENOUGH_STEPS)
        batch *= 2;
    return batch;
}

gs_status gs_nilm_method_size(const gs_nilm_method *method, const gs_usage_statistics *usage,
                              const gs_coding *coding, gs_nilm_options *nilm, gs_error *error) {
    const int appliances = coding->appliances;
    nilm->window =
        gs_int_or(nilm->window, method->window ? method->window : window_for(usage, appliances));
    const bool can_pool = nilm->window % GS_POOLED_STEPS == 0;
    const bool pooled = can_pool && prefers_pooled_context(method, coding, nilm);
    nilm->gate_context =
        (int)gs_int_or(nilm->gate_context, pooled ? GS_POOLED_CONTEXT : GS_DENSE_CONTEXT);
    if (nilm->gate_context == GS_POOLED_CONTEXT && !can_pool)
        return GS_FAIL_USAGE(error,
                             "--gate-context pooled needs a --window that is a multiple of %d",
                             GS_POOLED_STEPS);
    const int64_t overlap = nilm->protocol == GS_PAPER_PROTOCOL ? 1 : WINDOWS_OVER_A_CELL;
    nilm->stride = gs_int_or(nilm->stride, nilm->window / overlap);
    if (nilm->stride > nilm->window)
        return GS_FAIL_USAGE(error, "--stride can be at most the window's length, %" PRId64,
                             nilm->window);
    nilm->windows = choose_budget(method, usage, appliances, nilm);
    if (method->stage == &gs_knn_stage && nilm->windows > MOST_KEPT_WINDOWS)
        return GS_FAIL_USAGE(error, "knn keeps every window, so --windows can be at most %d",
                             MOST_KEPT_WINDOWS);
    const bool small = method->architecture == gs_arnn && nilm->gate_context == GS_POOLED_CONTEXT;
    nilm->batch = gs_int_or(nilm->batch, batch_for(nilm->windows, small));
    return GS_OK;
}

void gs_nilm_default_to_first_format(gs_nilm_options *nilm) {
    nilm->midpoints = gs_int_or(nilm->midpoints, 1);
    nilm->skip_idle = (int)gs_int_or(nilm->skip_idle, false);
    nilm->gate_context = (int)gs_int_or(nilm->gate_context, GS_DENSE_CONTEXT);
}

gs_status gs_nilm_step(const gs_nilm_options *nilm, int64_t *step, gs_error *error) {
    *step = 0;
    if (!nilm->step)
        return GS_OK;
    *step = gs_parse_step(nilm->step, 1);
    if (*step >= 1 && *step <= GS_LONGEST_INTERVAL)
        return GS_OK;
    return GS_FAIL_USAGE(error, "--step: '%s' is not a step from 1s to 1h, such as 30s or 1min",
                         nilm->step);
}
