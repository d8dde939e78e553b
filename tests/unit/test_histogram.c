// Boosting's kernels on one rank, each against a plain loop.
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/tree/split.h"
#include "src/tree/sweep.h"
#include "tests/support/check.h"

#include <stdlib.h>

enum { ROWS = 5000, DENSE = 50, FEATURES = 90 };

typedef struct {
    gs_rows rows;
    gs_bins bins;
    gs_binned_columns columns;
} problem;

// After the dense features come exclusive ones, of which each row has one that is not zero.
static float draw_value(int64_t row, int64_t feature) {
    static const float ODD[] = {NAN, NAN, NAN, INFINITY, -INFINITY, -0.0f, 0};
    const uint64_t bits = gs_draw((uint64_t)row << 20, (uint64_t)feature);
    if (feature >= DENSE)
        return feature - DENSE == row % (FEATURES - DENSE) ? (float)(bits % 5) - 2 : 0;
    return bits % 50 < GS_COUNT(ODD) ? ODD[bits % 50] : (float)gs_normal(bits);
}

static problem make_problem(gs_pool *pool) {
    float *values = GS_NEW(pool, float, (ROWS * FEATURES)), *target = GS_NEW(pool, float, ROWS);
    uint64_t *key = GS_NEW(pool, uint64_t, ROWS);
    for (int64_t i = 0; i < ROWS; i++) {
        for (int64_t f = 0; f < FEATURES; f++)
            values[i * FEATURES + f] = draw_value(i, f);
        key[i] = (uint64_t)i;
        target[i] = !(values[i * FEATURES + 11] > -1.2f);
    }
    gs_feature_bins *of = GS_NEW(pool, gs_feature_bins, FEATURES);
    for (int64_t f = 0; f < FEATURES; f++)
        of[f] = gs_choose_bins(values + f, ROWS, FEATURES, 255);
    const gs_table table = {ROWS, FEATURES, values, NULL, key, key, target};
    problem made = {gs_all_rows(pool, gs_copy(pool, &table, 1, sizeof table)), {FEATURES, of}};
    made.columns = gs_bin_columns(pool, &made.bins, &made.rows);
    return made;
}

TEST(a_bin_agrees_with_its_thresholds_at_every_vector_level) {
    for (int plain = 1; plain >= 0; plain--) {
        GS_SCRATCH(pool);
        setenv("GRIDSIFT_SIMD", plain ? "plain" : "", 1);
        const problem made = make_problem(pool);
        for (int64_t f = 0; f < FEATURES; f++)
            for (int64_t i = 0; i < ROWS; i++) {
                const float value = gs_row(&made.rows, i)[f];
                int bin = isnan(value) ? GS_MISSING_BIN : 1;
                while (value > made.bins.of[f].upper[bin])
                    bin++;
                assert_int_equal(gs_column(&made.columns, f)[i], bin);
            }
    }
}

TEST(few_values_get_a_bin_each_and_a_frequent_one_wastes_none) {
    const float few[] = {3, NAN, 1, 1, 2, 1, 1, 1};
    const gs_feature_bins of_few = gs_choose_bins(few, GS_COUNT(few), 1, 3);
    assert_int_equal(of_few.last_bin, 3);
    assert_near(of_few.upper[1], 1.5, 0);
    assert_near(of_few.upper[2], 2.5, 0);
    assert_int_equal(gs_choose_bins(few + 1, 1, 1, 255).last_bin, 1);

    float capped[1000];
    for (int i = 0; i < 1000; i++)
        capped[i] = (float)gs_min(i, 100);
    const gs_feature_bins of_capped = gs_choose_bins(capped, 1000, 1, 11);
    for (int bin = 1; bin <= 10; bin++)
        assert_near(of_capped.upper[bin], 10 * bin - 0.5, 0);
}

typedef struct {
    gs_entry *entries;
    int64_t count;
    gs_gradient_scale scale;
} sample;

static const gs_loss LOGISTIC = {GS_LOGISTIC_LOSS, 1, 1};

static sample draw_sample(gs_pool *pool, const gs_scored_rows *rows, gs_sampling sampling) {
    sample drawn = {GS_NEW(pool, gs_entry, ROWS)};
    gs_gradient_bounds bounds;
    drawn.count = gs_draw_entries(&LOGISTIC, rows, &sampling, drawn.entries, &bounds);
    drawn.scale =
        gs_quantise_entries(&LOGISTIC, rows, sampling.stream, bounds, drawn.entries, drawn.count);
    return drawn;
}

// Checks the mean of 200 rounds against the exact sums, and returns the share of rows drawn.
static double assert_unbiased(const gs_scored_rows *rows, gs_sampling sampling) {
    double gradient = 0, hessian = 0, stood_for = 0, drawn_rows = 0;
    for (sampling.stream = 0; sampling.stream < 200; sampling.stream++) {
        GS_SCRATCH(pool);
        const sample drawn = draw_sample(pool, rows, sampling);
        drawn_rows += (double)drawn.count / 200;
        for (const gs_entry *entry = drawn.entries; entry < drawn.entries + drawn.count; entry++) {
            gradient += gs_pair_gradient(entry->pair) / drawn.scale.gradient / 200;
            hessian += gs_pair_hessian(entry->pair) / drawn.scale.hessian / 200;
            stood_for += (double)entry->weight / GS_ROW_PARTS / 200;
        }
    }
    for (int64_t i = 0; i < ROWS; i++) {
        const double chance = 1 / (1 + exp(-(double)rows->scores[i]));
        gradient -= chance - rows->targets[i];
        hessian -= chance * (1 - chance);
    }
    assert_near(gradient, 0, 4);
    assert_near(hessian, 0, 4);
    assert_near(stood_for, ROWS, 80);
    return drawn_rows / ROWS;
}

TEST(the_floor_and_goss_draw_fewer_rows_and_keep_the_sums) {
    GS_SCRATCH(pool);
    const problem made = make_problem(pool);
    const gs_scored_rows rows = gs_score_rows(pool, &made.rows);
    for (int64_t i = 0; i < ROWS; i++)
        rows.scores[i] = (float)gs_normal(gs_draw(7, (uint64_t)i)) - 3;
    gs_sampling goss = {.group_share = 1};
    assert_near(assert_unbiased(&rows, goss), 1, 1e-9);
    assert_true(assert_unbiased(&rows, (gs_sampling){.group_share = 1, .floor = 0.25f}) < 0.5);
    int64_t *counts = GS_NEW(pool, int64_t, GS_SIZE_CLASSES);
    gs_count_sizes(&LOGISTIC, &rows, counts);
    gs_choose_goss(counts, 0.2, 0.1, &goss);
    assert_near(assert_unbiased(&rows, goss), 0.3, 0.005);
}

static void assert_plain_sums(const problem *made, const gs_histogram_plan *plan,
                              const sample *drawn, gs_panel_line *panels) {
    for (int64_t f = 0; f < plan->features; f++) {
        gs_pair sums[GS_BIN_SLOTS] = {0};
        for (const gs_entry *entry = drawn->entries; entry < drawn->entries + drawn->count; entry++)
            sums[gs_column(&made->columns, plan->feature[f])[entry->row]] += entry->pair;
        for (int64_t bin = 0; bin < plan->lines - 1; bin++)
            assert_int_equal(panels[f / GS_LANES * plan->lines + 1 + bin][f % GS_LANES], sums[bin]);
    }
}

// Feature 11 decides the class, with the missing values among the low ones.
static void assert_finds_the_rule(const problem *made, const gs_histogram_plan *plan,
                                  const sample *drawn, gs_panel_line *panels) {
    GS_SCRATCH(pool);
    gs_node_split best = {0};
    for (int64_t p = 0; p < plan->panels; p++) {
        gs_panel_line *panel = panels + p * plan->lines;
        gs_accumulate_panel(panel, plan->lines, panel);
        gs_search_panel(plan, p, panel, &(gs_split_rules){.l2 = 5}, drawn->scale, &best);
    }
    assert_int_equal(best.cut.feature, 11);
    assert_true(best.cut.missing_left);
    assert_near(made->bins.of[11].upper[best.cut.last_left], -1.2, 0.03);

    gs_entry *parted = GS_NEW(pool, gs_entry, ROWS);
    const int64_t lefts =
        gs_partition(&made->columns, best.cut, drawn->entries, drawn->count, parted);
    double g[2] = {0}, h[2] = {0};
    for (int64_t i = 0; i < drawn->count; i++) {
        g[i >= lefts] += 0.5 - made->rows.table->target[parted[i].row];
        h[i >= lefts] += 0.25;
    }
    const double unsplit = pow(g[0] + g[1], 2) / (h[0] + h[1] + 5);
    assert_near(best.gain, (g[0] * g[0] / (h[0] + 5) + g[1] * g[1] / (h[1] + 5) - unsplit) / 2,
                0.01);
}

TEST(histograms_and_splits_match_plain_sums_with_and_without_bundles) {
    GS_SCRATCH(pool);
    const problem made = make_problem(pool);
    const gs_scored_rows rows = gs_score_rows(pool, &made.rows);
    const sample drawn = draw_sample(pool, &rows, (gs_sampling){.group_share = 0.9f});
    int32_t features[FEATURES], count = 0;
    for (int32_t f = 0; f < FEATURES; f++)
        if (f % 7)
            features[count++] = f;
    for (int bundling = 0; bundling < 2; bundling++) {
        const gs_bundled_rows table = gs_bundle_rows(pool, &made.bins, &made.columns, bundling);
        assert_int_equal(table.bytes, bundling ? DENSE + 1 : FEATURES);
        const gs_histogram_plan plan =
            gs_plan_histograms(pool, &made.bins, &table, features, count);
        gs_panel_line *panels = GS_NEW(pool, gs_panel_line, (plan.panels * plan.lines));
        gs_build_histogram(&plan, drawn.entries, drawn.count, panels, plan.lines);
        assert_plain_sums(&made, &plan, &drawn, panels);
        assert_finds_the_rule(&made, &plan, &drawn, panels);
    }
}

TEST(a_grown_tree_adds_the_same_whether_it_is_swept_or_walked) {
    GS_SCRATCH(pool);
    const problem made = make_problem(pool);
    // Leaves that no row reaches make the tree too large to sweep.
    gs_grown_node *nodes = GS_NEW(pool, gs_grown_node, GS_MOST_SWEPT_NODES + 2);
    for (int32_t n = 0; n < GS_MOST_SWEPT_NODES; n++)
        nodes[n] = (gs_grown_node){{n % DENSE, (uint8_t)(60 + n % 130), n % 2},
                                   n < GS_MOST_SWEPT_NODES / 2 ? 2 * n + 1 : 0,
                                   .value = (float)n};
    float *swept = GS_NEW(pool, float, ROWS), *walked = GS_NEW(pool, float, ROWS);
    gs_add_grown_tree(&made.columns, nodes, GS_MOST_SWEPT_NODES, swept);
    gs_add_grown_tree(&made.columns, nodes, GS_MOST_SWEPT_NODES + 2, walked);
    assert_memory_equal(swept, walked, ROWS * sizeof *swept);
    assert_true(swept[0] != swept[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bin_agrees_with_its_thresholds_at_every_vector_level),
        cmocka_unit_test(few_values_get_a_bin_each_and_a_frequent_one_wastes_none),
        cmocka_unit_test(a_grown_tree_adds_the_same_whether_it_is_swept_or_walked),
        cmocka_unit_test(the_floor_and_goss_draw_fewer_rows_and_keep_the_sums),
        cmocka_unit_test(histograms_and_splits_match_plain_sums_with_and_without_bundles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
