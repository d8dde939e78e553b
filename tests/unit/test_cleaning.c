#include "src/base/numeric.h"
#include "src/base/table.h"
#include "src/features/cleaner.h"
#include "src/features/fill.h"
#include "src/options/options.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <stdlib.h>

static gs_columns days(int64_t count) {
    return (gs_columns){GS_STEP_SECONDS, count, 0, GS_DAY};
}

static gs_clean_options with(const char *name, const char *value) {
    gs_options options = gs_default_options();
    gs_error error;
    assert_ok(gs_options_set(&options, GS_CLEAN_OPTIONS, name, value, &error), &error);
    return options.clean;
}

static void expect_cleaned(gs_clean_options options, const float *given, const float *expected,
                           int count) {
    GS_SCRATCH(pool);
    const gs_columns period = days(count);
    const gs_cleaner cleaner = gs_cleaner_create(pool, &options, &period, (gs_used_steps){count});
    float *series = gs_copy(pool, given, count, sizeof *given);
    gs_clean_readings(&cleaner, series);
    for (int i = 0; i < count; i++)
        if (isnan(expected[i]))
            assert_true(isnan(series[i]));
        else
            assert_near(series[i], expected[i], 1e-4);
}

#define SERIES(...) ((const float[]){__VA_ARGS__})
#define EXPECT_CLEANED(options, given, expected)                                                   \
    expect_cleaned(options, given, expected, GS_COUNT(given))

TEST(the_default_changes_nothing) {
    EXPECT_CLEANED(gs_default_options().clean, SERIES(NAN, -3, 8e5f, 0), SERIES(NAN, -3, 8e5f, 0));
}

TEST(linear_filling_leaves_the_ends) {
    EXPECT_CLEANED(with("fill", "linear"), SERIES(NAN, 1, NAN, NAN, 7, NAN),
                   SERIES(NAN, 1, 3, 5, 7, NAN));
}

TEST(short_gaps_take_their_neighbours_mean_and_long_ones_the_meters) {
    EXPECT_CLEANED(with("fill", "average"), SERIES(NAN, 2, 4, NAN, NAN, NAN, NAN, NAN, NAN, 12),
                   SERIES(3, 2, 4, 6, 6, 6, 6, 6, 6, 12));
}

TEST(polynomials_fill_short_inner_gaps_within_the_meters_range) {
    const char *const methods[] = {"newton", "lagrange"};
    for (int i = 0; i < GS_COUNT(methods); i++) {
        const gs_clean_options options = with("fill", methods[i]);
        EXPECT_CLEANED(options, SERIES(0, 1, 4, NAN, NAN, 25, 36, NAN),
                       SERIES(0, 1, 4, 9, 16, 25, 36, NAN));
        EXPECT_CLEANED(options, SERIES(0, 1, NAN, NAN, NAN, 25, 36),
                       SERIES(0, 1, 7, 13, 19, 25, 36));
        EXPECT_CLEANED(options, SERIES(4, 1, NAN, 1, 4), SERIES(4, 1, 1, 1, 4));
    }
}

TEST(outliers_are_dropped_or_repaired) {
#define CALM 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5
    EXPECT_CLEANED(with("outliers", "drop"), SERIES(-1, CALM, 4, 900, 8, NAN),
                   SERIES(NAN, CALM, 4, NAN, 8, NAN));
    EXPECT_CLEANED(with("outliers", "repair"), SERIES(-1, CALM, 4, 900, 8, NAN),
                   SERIES(5, CALM, 4, 6, 8, NAN));
}

TEST(a_meter_is_scaled_to_its_own_range) {
    EXPECT_CLEANED(with("meter-scaling", "minmax"), SERIES(2, NAN, 3, 6), SERIES(0, NAN, 0.25f, 1));
    EXPECT_CLEANED(with("meter-scaling", "minmax"), SERIES(2, 2), SERIES(0, 0));
}

TEST(ignored_steps_are_neither_gaps_nor_neighbours) {
    GS_SCRATCH(pool);
    gs_clean_options options = with("fill", "linear");
    options.max_missing = 0.4;
    const gs_columns period = days(5);
    const gs_cleaner cleaner =
        gs_cleaner_create(pool, &options, &period, (gs_used_steps){3, (int64_t[]){0, 3, 4}});
    float series[] = {2, 99, NAN, NAN, 4};
    gs_meter meter = {0};
    gs_judge_readings(&cleaner, series, &meter);
    gs_clean_readings(&cleaner, series);
    assert_true(!meter.left_out && isnan(series[1]) && isnan(series[2]) && series[3] == 3);
    series[3] = series[4] = NAN;
    gs_judge_readings(&cleaner, series, &meter);
    assert_true(meter.left_out);
}

TEST(enough_data_suits_the_period) {
    GS_SCRATCH(pool);
    const gs_clean_options options = gs_default_options().clean;
    const struct {
        gs_columns period;
        int least;
    } cases[] = {{days(26), 7},
                 {days(1034), 14},
                 {{GS_STEP_MONTHS, 36}, 3},
                 {{GS_STEP_SECONDS, 48, 0, 1800}, 12}};
    for (int i = 0; i < GS_COUNT(cases); i++) {
        const int64_t steps = cases[i].period.steps;
        const gs_cleaner cleaner =
            gs_cleaner_create(pool, &options, &cases[i].period, (gs_used_steps){steps});
        float *zeros = GS_NEW(pool, float, steps);
        for (int64_t observed = steps - 1; observed >= 0; observed--) {
            gs_meter meter = {0};
            zeros[observed] = NAN;
            gs_judge_readings(&cleaner, zeros, &meter);
            assert_int_equal(meter.too_sparse, observed < cases[i].least);
        }
    }
}

TEST(gap_bits_remember_each_gap) {
    enum { STEPS = 50 };
    float row[STEPS + 3];
    for (int t = 0; t < STEPS; t++)
        row[t] = t % 3 == 2 ? NAN : 1;
    gs_note_gaps(row, STEPS, row + STEPS);
    for (int t = 0; t < STEPS; t++)
        assert_int_equal((int32_t)row[STEPS + t / GS_GAP_BITS] >> t % GS_GAP_BITS & 1, t % 3 == 2);
}

enum { BOOK_ROWS = 21, BOOK_COLUMNS = 3 };

static void read_textbook_table(const char *name, float table[BOOK_COLUMNS][BOOK_ROWS]) {
    GS_SCRATCH(pool);
    FILE *file = fopen(gs_format(pool, "%s/indicators/%s", getenv("GRIDSIFT_DATA"), name), "r");
    if (!file)
        fail_test("%s cannot be read", name);
    char line[256];
    for (int row = 0; row < BOOK_ROWS; row++) {
        char *rest = fgets(line, sizeof line, file), *end;
        for (int column = 0; column < BOOK_COLUMNS; column++) {
            const char *cell = strsep(&rest, ",");
            if (!cell)
                fail_test("%s is cut short", name);
            const float value = strtof(cell, &end);
            table[column][row] = end == cell ? NAN : value;
        }
    }
    fclose(file);
}

TEST(both_polynomials_reproduce_the_textbook_example) {
    if (!getenv("GRIDSIFT_DATA"))
        skip();
    float gaps[BOOK_COLUMNS][BOOK_ROWS], filled[BOOK_COLUMNS][BOOK_ROWS];
    read_textbook_table("gaps.csv", gaps);
    read_textbook_table("gaps-filled-lagrange.csv", filled);
    double worst = 0;
    int count = 0;
    for (int column = 0; column < BOOK_COLUMNS; column++)
        for (int row = 0; row < BOOK_ROWS; row++)
            if (isnan(gaps[column][row])) {
                const double value = gs_lagrange_at(gaps[column], BOOK_ROWS, row, 5);
                assert_near(gs_newton_at(gaps[column], BOOK_ROWS, row, 5), value, 1e-6);
                assert_near(value, filled[column][row], 1e-3);
                worst = fmax(worst, fabs(value - filled[column][row]));
                gaps[column][row] = (float)value;
                count++;
            }
    assert_int_equal(count, 10);
    print_message("largest error: %g\n", worst);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_changes_nothing),
        cmocka_unit_test(linear_filling_leaves_the_ends),
        cmocka_unit_test(short_gaps_take_their_neighbours_mean_and_long_ones_the_meters),
        cmocka_unit_test(polynomials_fill_short_inner_gaps_within_the_meters_range),
        cmocka_unit_test(outliers_are_dropped_or_repaired),
        cmocka_unit_test(a_meter_is_scaled_to_its_own_range),
        cmocka_unit_test(ignored_steps_are_neither_gaps_nor_neighbours),
        cmocka_unit_test(enough_data_suits_the_period),
        cmocka_unit_test(gap_bits_remember_each_gap),
        cmocka_unit_test(both_polynomials_reproduce_the_textbook_example),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
