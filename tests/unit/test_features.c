#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/features/arrays.h"
#include "src/features/change_point.h"
#include "src/features/cycle.h"
#include "src/features/indicators.h"
#include "src/features/selection.h"
#include "src/features/sorted_sample.h"
#include "src/features/statistics.h"
#include "src/options/options.h"
#include "tests/support/check.h"

#include <stdlib.h>

enum { MONDAY = 4 * GS_DAY, MOST_COLUMNS = 1024 };

typedef struct {
    gs_columns columns;
    float values[MOST_COLUMNS];
} features;

static gs_columns days(int64_t count, int64_t after_monday) {
    return (gs_columns){GS_STEP_SECONDS, count, MONDAY + after_monday * GS_DAY, GS_DAY};
}

static features extract(gs_extractor extractor, const float *readings) {
    features result = {extractor.columns};
    assert_in_range(extractor.columns.steps, 1, MOST_COLUMNS);
    extractor.apply(extractor.self, readings, result.values);
    return result;
}

static features profile_of(gs_pool *pool, gs_columns period, const float *readings) {
    return extract(gs_profile_extractor(pool, &period, period.steps), readings);
}

static float value_of(const features *all, const char *name) {
    for (int i = 0; i < all->columns.steps; i++)
        if (!strcmp(all->columns.names[i], name))
            return all->values[i];
    fail_test("there is no feature '%s'", name);
}

static int rising(const void *left, const void *right) {
    return GS_ORDER(*(const float *)left, *(const float *)right);
}

TEST(the_kernels_agree_with_plain_loops) {
    float values[GS_SAMPLE_SIZE], least, most;
    for (int count = 1; count <= GS_SAMPLE_SIZE; count++) {
        double sum = 0, squares = 0;
        for (int i = 0; i < count; i++) {
            values[i] = (float)gs_below(gs_draw(count, i), 90) - 20;
            sum += values[i], squares += values[i] * values[i];
        }
        assert_near(gs_array_sum(values, count), sum, 0);
        assert_near(gs_array_dot(values, values, count), squares, 0);
        assert_near(gs_array_moments(values, count).deviation,
                    sqrt(squares / count - sum * sum / count / count), 1e-4);
        gs_array_range(values, count, &least, &most);
        gs_sorted_sample sorted;
        gs_sort_sample(values, count, &sorted);
        qsort(values, count, sizeof *values, rising);
        assert_memory_equal(sorted.values, values, count * sizeof *values);
        assert_true(least == values[0] && most == values[count - 1]);
    }
}

TEST(an_exact_quantile_is_that_of_the_sorted_values) {
    float values[300], sorted[300];
    for (int count = 1; count <= GS_COUNT(values); count += 13)
        for (int nth = 0; nth < count; nth += 5) {
            for (int i = 0; i < count; i++) {
                const int64_t draw = gs_below(gs_draw(count, i), 12);
                sorted[i] = values[i] = draw > 9 ? INFINITY : (float)draw - 3;
            }
            qsort(sorted, count, sizeof *sorted, rising);
            assert_true(gs_exact_quantile(values, count, nth / fmax(count - 1, 1)) == sorted[nth]);
        }
}

static void check_cycle(const gs_columns *period, bool by_hour) {
    GS_SCRATCH(pool);
    const int64_t steps = period->steps, first = 3, end = steps - 2;
    float *readings = GS_NEW(pool, float, steps), *packed = GS_NEW(pool, float, steps);
    float sums[GS_DAY_HOURS] = {0}, counts[GS_DAY_HOURS] = {0}, means[GS_DAY_HOURS];
    const gs_reading_places places = {GS_NEW(pool, int32_t, steps),
                                      GS_NEW(pool, int32_t, steps + 1)};
    for (int64_t t = first; t < end; t++) {
        const int64_t time = gs_step_time(period, t);
        const int64_t slot = by_hour ? time % GS_DAY / GS_HOUR : gs_weekday(time);
        readings[t] = gs_below(gs_draw(1, t), 4) ? (float)gs_uniform(gs_draw(2, t)) : NAN;
        if (!isnan(readings[t]))
            sums[slot] += readings[t], counts[slot]++;
    }
    const int64_t count = gs_pack_series(readings, first, end, packed, &places);
    assert_int_equal(count, gs_count_observed(readings + first, end - first));
    for (int64_t i = 0; i < count; i++)
        assert_true(packed[i] == readings[places.step[i]] && places.before[places.step[i]] == i);
    gs_unpack_series(packed, places.before, first, end, readings);
    const gs_cycle cycle = (by_hour ? gs_day_cycle : gs_week_cycle)(pool, period);
    gs_cycle_means(&cycle, readings, places.before, first, end, 1, means);
    for (int slot = 0; slot < cycle.slots; slot++)
        assert_true(counts[slot] ? means[slot] == sums[slot] / counts[slot] : isnan(means[slot]));
}

TEST(means_by_weekday_and_hour_agree_with_plain_loops_at_any_step) {
    const int64_t minutes[] = {15, 45, 60, 180, 1440};
    for (int m = 0; m < GS_COUNT(minutes); m++)
        for (int64_t steps = 6; steps < 3000; steps = steps * 3 / 2)
            for (int by_hour = 0; by_hour < 2; by_hour++)
                check_cycle(&(gs_columns){GS_STEP_SECONDS, steps, MONDAY + steps * minutes[m] * 60,
                                          minutes[m] * 60},
                            by_hour);
}

TEST(a_sample_does_not_lock_on_to_a_weekday) {
    float values[7 * GS_SAMPLE_SIZE];
    for (int i = 0; i < GS_COUNT(values); i++)
        values[i] = (float)(i % 7);
    gs_sorted_sample sorted;
    gs_sort_sample(values, GS_COUNT(values), &sorted);
    for (int day = 0; day < 7; day++)
        assert_near(gs_quantile(&sorted, ((float)day + 0.5f) / 7), day, 0);
}

TEST(a_small_series_has_the_features_that_its_names_promise) {
    GS_SCRATCH(pool);
    const float readings[] = {NAN, 4, 4, 8, NAN, NAN, 6, 0, -1, 0, 2, 0};
    const features got = profile_of(pool, days(GS_COUNT(readings), 0), readings);
    const struct {
        const char *name;
        double value;
    } expected[] = {{"mean", 24 / 9.0},
                    {"minimum", -1},
                    {"median", 2},
                    {"mean_positive", 4.8},
                    {"zero_share", 4 / 9.0},
                    {"negative_share", 1 / 9.0},
                    {"longest_zero_run", 3 / 9.0},
                    {"trailing_zeros", 1 / 9.0},
                    {"missing_share", 0.25},
                    {"leading_gap", 1 / 12.0},
                    {"longest_gap", 2 / 12.0},
                    {"after_gap_ratio", 2.25},
                    {"repeat_share", 1 / 8.0},
                    {"distinct_share", 5 / 9.0},
                    {"mean_move", 2},
                    {"fall_position", 7 / 12.0},
                    {"level_before_fall", 5.5},
                    {"level_after_fall", 0.4}};
    for (int i = 0; i < GS_COUNT(expected); i++)
        assert_near(value_of(&got, expected[i].name), expected[i].value, 1e-5);
}

TEST(weekdays_line_up_whatever_the_start_and_length) {
    GS_SCRATCH(pool);
    float readings[400];
    for (int t = 0; t < GS_COUNT(readings); t++)
        readings[t] = t % 7 == 5 ? 20 : 6;
    const features one = profile_of(pool, days(28, 0), readings);
    const features other = profile_of(pool, days(350, 3), readings + 3);
    assert_near(value_of(&one, "weekday_level_6"), 2.5, 1e-5);
    const char *const names[] = {"weekday_level_6", "weekday_level_1", "mean", "variation"};
    for (int i = 0; i < GS_COUNT(names); i++)
        assert_near(value_of(&other, names[i]), value_of(&one, names[i]), 1e-4);
}

TEST(hours_follow_the_clock) {
    GS_SCRATCH(pool);
    float readings[48];
    for (int t = 0; t < 48; t++)
        readings[t] = t / 2 == 13 ? 3 : 0.2f;
    const features got =
        profile_of(pool, (gs_columns){GS_STEP_SECONDS, 48, 6 * GS_HOUR, 1800}, readings);
    assert_near(value_of(&got, "peak_hour"), 19, 0);
    assert_near(value_of(&got, "drop_hour"), 20, 0);
}

TEST(one_absurd_reading_does_not_swamp_the_others) {
    GS_SCRATCH(pool);
    float readings[300];
    for (int t = 0; t < GS_COUNT(readings); t++)
        readings[t] = t == 40 ? 800003 : t < 200 ? 10 : 3;
    const features got = profile_of(pool, days(GS_COUNT(readings), 0), readings);
    assert_near(value_of(&got, "mean"), 7.7, 0.4);
    assert_near(value_of(&got, "fall_ratio"), 0.3, 0.03);
    assert_near(value_of(&got, "maximum"), 800003, 0);
}

static void draw_hostile_readings(uint64_t stream, float *readings, int64_t steps) {
    const float odd[] = {NAN, 0, 1.5f, 3e38f, -3e38f, 1e-42f, 1e-8f, INFINITY, -2, 7};
    const int64_t first = gs_below(gs_draw(stream, ~0u), GS_COUNT(odd));
    const int64_t kinds = 1 + gs_below(gs_draw(stream, ~1u), GS_COUNT(odd));
    for (int64_t t = 0; t < steps; t++)
        readings[t] = odd[(first + gs_below(gs_draw(stream, t), kinds)) % GS_COUNT(odd)];
}

TEST(any_period_and_readings_give_finite_features_that_ignore_earlier_meters) {
    const int64_t lengths[] = {1, 2, 3, 5, 15, 48, 61, 430, 1034};
    const int64_t step_lengths[] = {900, GS_HOUR, GS_DAY, GS_WEEK, 366 * GS_DAY, 0};
    float readings[1034];
    for (int i = 0; i < 2 * GS_COUNT(lengths) * GS_COUNT(step_lengths); i++) {
        GS_SCRATCH(pool);
        const int64_t step = step_lengths[i / 2 / GS_COUNT(lengths)];
        const gs_columns period = {step ? GS_STEP_SECONDS : GS_STEP_MONTHS,
                                   lengths[i / 2 % GS_COUNT(lengths)], 0, step};
        gs_extractor two[2];
        for (int copy = 0; copy < 2; copy++)
            two[copy] = i % 2 ? gs_profile_extractor(pool, &period, period.steps)
                              : gs_statistics_extractor(pool, &period, 8);
        if (two[0].columns.steps > MOST_COLUMNS)
            continue;
        features got;
        for (int trial = 0; trial < 60; trial++) {
            draw_hostile_readings(gs_draw(i, trial), readings, period.steps);
            got = extract(two[0], readings);
            for (int column = 0; column < got.columns.steps; column++)
                if (isinf(got.values[column]))
                    fail_test("%s is infinite", got.columns.names[column]);
        }
        assert_memory_equal(extract(two[1], readings).values, got.values, sizeof got.values);
    }
}

TEST(every_column_has_a_meaning) {
    GS_SCRATCH(pool);
    const gs_columns period = days(1034, 0);
    const gs_extractor extractor = gs_profile_extractor(pool, &period, period.steps);
    assert_in_range(extractor.useful.steps, 100, 130);
    for (int column = 0, member = 0; column < extractor.columns.steps; column++) {
        const gs_feature *feature = gs_profile_feature(extractor.columns.names[column], &member);
        assert_int_equal(feature->first + member - 1, column);
    }
}

TEST(a_change_is_found_through_seasons_and_gaps) {
    GS_SCRATCH(pool);
    enum { STEPS = 800, ONSET = 300 };
    float season[STEPS], readings[STEPS];
    double taken = 0;
    for (int t = 0; t < STEPS; t++) {
        season[t] = (float)exp(0.3 * cos(2 * M_PI * t / 365));
        const double use = 10 * pow(season[t], 2.5) * exp(0.1 * gs_normal(gs_draw(1, t)));
        readings[t] = t % 11 == 5 ? NAN : (float)(t < ONSET ? use : use * 0.6);
        taken += isnan(readings[t]) ? 0 : use - readings[t];
    }
    const gs_change fall =
        gs_find_changes(gs_change_finder_create(pool, STEPS, season, 7), readings).fall;
    assert_near(fall.onset, ONSET, 1);
    assert_near(fall.after / fall.before, 0.6, 0.03);
    assert_near(fall.shortfall / taken, 1, 0.12);
    const gs_change_finder *plain = gs_change_finder_create(pool, STEPS, NULL, 7);
    assert_true(llabs(gs_find_changes(plain, readings).fall.onset - ONSET) > 30);
    for (int t = 0; t < STEPS; t++)
        readings[t] = 3.3f;
    assert_int_equal(gs_find_changes(plain, readings).fall.onset, -1);
}

TEST(statistics_count_back_from_the_end) {
    GS_SCRATCH(pool);
    float readings[365];
    for (int t = 0; t < 365; t++)
        readings[t] = (float)t;
    const gs_columns period = days(365, 0);
    const features got = extract(gs_statistics_extractor(pool, &period, 6), readings);
    assert_near(value_of(&got, "period_median"), 182, 0);
    assert_near(value_of(&got, "quarter_1_minimum"), 365 - 91, 0);
    assert_near(value_of(&got, "month_2_mean"), 319.5, 1e-3);
    assert_near(value_of(&got, "month_12_trend"), 1, 1e-6);
}

TEST(the_indicators_follow_their_definitions) {
    GS_SCRATCH(pool);
    enum { DAYS = 60 };
    float readings[DAYS], loss[DAYS], rise[DAYS];
    int64_t steps[DAYS];
    for (int t = 0; t < DAYS; t++) {
        steps[t] = t;
        readings[t] = t < 30 ? 0.1f * (float)t : (float)(1000 - (t - 30) * (t - 30));
        loss[t] = t > 45 ? 0.062f : 0.05f;
    }
    const uint8_t alarms[DAYS] = {[39] = 1, [40] = 2, [50] = 1, [51] = 4};
    const gs_columns period = days(DAYS, 0);
    const gs_days all = gs_days_plan(pool, &period, (gs_used_steps){DAYS, steps});
    const gs_clean_options options = gs_default_options().clean;
    gs_indicator_work *work = gs_indicator_work_create(pool, &all, &options);
    gs_loss_rises(loss, DAYS, 5, rise);
    gs_indicators_begin(work, readings, (gs_grid_evidence){0.05f, rise, alarms});
    const gs_indicators calm = gs_indicators_on(work, 12), falling = gs_indicators_on(work, 45);
    assert_true(calm.slope == 0 && calm.line_loss == 0 && calm.alarms == 0);
    assert_true(falling.slope == 10 && falling.line_loss == 1 && falling.alarms == 3);
    assert_near(gs_indicators_on(work, 44).line_loss, 0, 0); // four days in five: 0.96%
    const gs_indicators summary = gs_indicators_summary(work);
    assert_near(summary.alarms, 5, 0);
    assert_near(summary.loss_rise, 0.012, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernels_agree_with_plain_loops),
        cmocka_unit_test(an_exact_quantile_is_that_of_the_sorted_values),
        cmocka_unit_test(means_by_weekday_and_hour_agree_with_plain_loops_at_any_step),
        cmocka_unit_test(a_sample_does_not_lock_on_to_a_weekday),
        cmocka_unit_test(a_small_series_has_the_features_that_its_names_promise),
        cmocka_unit_test(weekdays_line_up_whatever_the_start_and_length),
        cmocka_unit_test(hours_follow_the_clock),
        cmocka_unit_test(one_absurd_reading_does_not_swamp_the_others),
        cmocka_unit_test(any_period_and_readings_give_finite_features_that_ignore_earlier_meters),
        cmocka_unit_test(every_column_has_a_meaning),
        cmocka_unit_test(a_change_is_found_through_seasons_and_gaps),
        cmocka_unit_test(statistics_count_back_from_the_end),
        cmocka_unit_test(the_indicators_follow_their_definitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
