#include "src/forest/split.h"
#include "tests/support/check.h"

static gs_class_tally meters(uint64_t thieves, uint64_t honest) {
    return gs_tally_of(thieves + honest, thieves);
}

static gs_lane_cut cut_three_bins(gs_criterion criterion, uint64_t copies) {
    static const uint64_t thieves[] = {1, 5, 4}, honest[] = {64, 34, 2};
    gs_lane_histogram histogram = {{0}};
    for (int i = 0; i < 3; i++)
        histogram[i + 1][0] = meters(thieves[i], honest[i] * copies);
    const gs_cut_rules rules = {criterion, .min_leaf = 1, .honest_weight = 1};
    return gs_find_cut(&rules, histogram, 1, meters(10, 100 * copies), NULL);
}

// 1 of 10 thieves and 64 of 100 honest meters go left:
// (sqrt(0.1) - sqrt(0.64))^2 + (sqrt(0.9) - sqrt(0.36))^2 = 0.234036 + 0.121580.
TEST(hellinger_matches_a_worked_example_at_any_class_ratio) {
    for (uint64_t copies = 1; copies <= 10000; copies *= 10) {
        const gs_lane_cut cut = cut_three_bins(GS_HELLINGER, copies);
        assert_int_equal(cut.bin, 1);
        assert_near(cut.gain, 0.355616, 1e-6);
    }
}

TEST(gini_changes_with_the_class_ratio) {
    const gs_lane_cut cut = cut_three_bins(GS_SQUARED_ERROR, 1);
    assert_int_equal(cut.bin, 2);
    assert_true(cut_three_bins(GS_SQUARED_ERROR, 10).gain < cut.gain / 10);
}

static gs_class_tally fill_at_random(gs_lane_histogram histogram, uint64_t top_level, gs_rng *rng) {
    const int64_t bins = 2 + gs_below(gs_next(rng), GS_BIN_SLOTS - 1);
    gs_class_tally total = 0;
    for (int i = 0; i < 300; i++) {
        const gs_class_tally one = gs_tally_of(1, gs_below(gs_next(rng), (int64_t)top_level + 1));
        total += one;
        for (int lane = 0; lane < GS_CUT_LANES; lane++)
            histogram[gs_below(gs_next(rng), bins)][lane] += one;
    }
    return total;
}

static gs_class_tally left_of(gs_lane_histogram histogram, int lane, int last_bin,
                              bool missing_left) {
    gs_class_tally left = 0;
    for (int bin = !missing_left; bin <= last_bin; bin++)
        left += histogram[bin][lane];
    return left;
}

static bool is_legal(const gs_cut_rules *rules, gs_class_tally left, gs_class_tally total) {
    return gs_tally_count(left) >= rules->min_leaf &&
           gs_tally_count(total - left) >= rules->min_leaf;
}

static double best_plain_gain(const gs_cut_rules *rules, gs_lane_histogram histogram, int lanes,
                              gs_class_tally total) {
    double best = -1;
    for (int lane = 0; lane < lanes; lane++)
        for (int cut = 2; cut < 2 * GS_BIN_SLOTS; cut++) {
            const gs_class_tally left = left_of(histogram, lane, cut / 2, cut % 2);
            if (is_legal(rules, left, total))
                best = fmax(best, gs_cut_gain(rules, left, total));
        }
    return best;
}

TEST(cuts_are_legal_and_searched_ones_match_the_plain_reference) {
    gs_rng rng = {.stream = 1};
    for (int trial = 0; trial < 120; trial++) {
        const gs_cut_rules rules = {trial % 3 == 0 ? GS_HELLINGER : GS_SQUARED_ERROR, trial % 2,
                                    1 + trial % 40, trial % 3 == 1 ? 2.5f : 1};
        const int lanes = 1 + trial / 6 % GS_CUT_LANES;
        gs_lane_histogram histogram = {{0}}, kept;
        const gs_class_tally total = fill_at_random(histogram, trial % 3 == 2 ? 100000 : 1, &rng);
        memcpy(kept, histogram, sizeof kept);
        const gs_lane_cut cut = gs_find_cut(&rules, histogram, lanes, total, &rng);
        assert_in_range(cut.lane, 0, lanes - 1);
        assert_int_equal(cut.left, left_of(kept, cut.lane, cut.bin, cut.missing_left));
        assert_true(is_legal(&rules, cut.left, total));
        const double gain = gs_cut_gain(&rules, cut.left, total);
        const double best = best_plain_gain(&rules, kept, lanes, total);
        assert_near(cut.gain, gain, 1e-3 * best);
        if (!rules.random_cuts)
            assert_near(gain, best, 1e-3 * best);
        assert_int_equal(left_of(histogram, cut.lane, GS_BIN_SLOTS - 1, true), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hellinger_matches_a_worked_example_at_any_class_ratio),
        cmocka_unit_test(gini_changes_with_the_class_ratio),
        cmocka_unit_test(cuts_are_legal_and_searched_ones_match_the_plain_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
