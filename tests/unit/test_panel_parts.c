// Each form of a part must add up to the panel that a plain loop gives.
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/tree/panel_parts.h"
#include "tests/support/check.h"

#include <string.h>

enum { ROWS = 1500, FEATURES = 13, LINES = 1 + GS_BIN_SLOTS, RANKS = 3 };

static gs_histogram_plan make_plan(gs_pool *pool) {
    // The first panel's bytes lie side by side, and the second's do not.
    static const int32_t drawn[] = {0, 1, 2, 3, 4, 5, 6, 7, 9, 12};
    uint8_t *bytes = GS_NEW(pool, uint8_t, (ROWS * FEATURES));
    for (int i = 0; i < ROWS * FEATURES; i++)
        bytes[i] = (uint8_t)gs_draw(1, i);
    gs_feature_bins *of = GS_NEW(pool, gs_feature_bins, FEATURES);
    gs_placement *places = GS_NEW(pool, gs_placement, FEATURES);
    for (int f = 0; f < FEATURES; f++) {
        of[f].last_bin = GS_BIN_SLOTS - 1;
        places[f].byte = f;
    }
    gs_bins *bins = GS_NEW(pool, gs_bins, 1);
    gs_bundled_rows *rows = GS_NEW(pool, gs_bundled_rows, 1);
    *bins = (gs_bins){FEATURES, of};
    *rows = (gs_bundled_rows){.bytes = FEATURES, .stride = FEATURES, .rows = bytes, .of = places};
    return gs_plan_histograms(pool, bins, rows, drawn, GS_COUNT(drawn));
}

// Every rank has `count` rows. The first row has the pair given, and the others have nothing, or
// with `noise` small pairs. Returns the lines of the merged part.
static int64_t check_merging(int64_t count, int64_t gradient, int64_t hessian, bool noise) {
    GS_SCRATCH(pool);
    const gs_histogram_plan plan = make_plan(pool);
    gs_entry *entries = GS_NEW(pool, gs_entry, ROWS);
    for (int64_t i = 0; i < ROWS; i++)
        entries[i] = (gs_entry){
            .pair = noise * ((i % 7 - 3) * ((int64_t)1 << 32) + i % 5), .row = i, .weight = 16};
    entries[0].pair = gradient * ((int64_t)1 << 32) + hessian;
    gs_panel_line *written[RANKS], *parts[RANKS], *merged = GS_NEW(pool, gs_panel_line, LINES);
    int64_t lines = 0;
    for (int r = 0; r < RANKS; r++) {
        written[r] = GS_NEW(pool, gs_panel_line, (plan.panels * LINES));
        lines = gs_write_parts(&plan, entries + r * count, count, written[r]);
    }
    for (int64_t p = 0; p < plan.panels; p++) {
        gs_panel_line expected[LINES] = {{0}}, sum[LINES] = {{0}};
        for (int64_t i = 0; i < RANKS * count; i++) {
            expected[0][GS_HEAD_PAIR] += entries[i].pair;
            expected[0][GS_HEAD_ROWS] += entries[i].weight;
            for (int lane = 0; lane < GS_LANES; lane++) {
                const uint8_t bin =
                    plan.rows->rows[i * FEATURES + plan.feature[p * GS_LANES + lane]];
                expected[1 + bin][lane] += entries[i].pair;
            }
        }
        for (int r = 0; r < RANKS; r++)
            parts[r] = written[r] + p * lines;
        gs_merge_parts(parts, RANKS, LINES, merged);
        gs_panel_line *sent = gs_copy(pool, merged, gs_part_bytes(merged, LINES), 1);
        gs_add_parts(&sent, 1, LINES, sum);
        assert_memory_equal(sum, expected, sizeof sum);
    }
    return gs_part_bytes(merged, LINES) / (int64_t)sizeof *merged;
}

TEST(few_rows_travel_as_a_list) {
    assert_int_equal(check_merging(0, 0, 0, true), 1);
    assert_int_equal(check_merging(3, -100000, 100000, true), 4);
}

TEST(small_sums_travel_in_half_a_panel) {
    assert_int_equal(check_merging(200, 0, 0, true), 1 + GS_BIN_SLOTS / 2);
    assert_int_equal(check_merging(500, INT16_MIN, UINT16_MAX, false), 1 + GS_BIN_SLOTS / 2);
    assert_int_equal(check_merging(500, INT16_MAX, 0, false), 1 + GS_BIN_SLOTS / 2);
}

TEST(one_larger_sum_takes_the_whole_panel) {
    assert_int_equal(check_merging(500, INT16_MIN - 1, 0, false), LINES);
    assert_int_equal(check_merging(500, INT16_MAX + 1, 0, false), LINES);
    assert_int_equal(check_merging(500, 0, UINT16_MAX + 1, false), LINES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_rows_travel_as_a_list),
        cmocka_unit_test(small_sums_travel_in_half_a_panel),
        cmocka_unit_test(one_larger_sum_takes_the_whole_panel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
