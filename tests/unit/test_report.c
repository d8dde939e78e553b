// Figures, axes, histories and the wording of reasons.
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/evidence/reasons.h"
#include "src/evidence/topics.h"
#include "src/features/history.h"
#include "src/features/indicators.h"
#include "src/features/selection.h"
#include "src/page/chart.h"
#include "tests/support/check.h"

TEST(figures_never_round_to_none_or_all) {
    assert_string_equal(gs_percent(0.9999).text, "over 99.9%");
    assert_string_equal(gs_percent(0.996).text, "99.6%");
    assert_string_equal(gs_percent(1e-5).text, "under 0.1%");
    assert_string_equal(gs_percent(0.714).text, "71%");
    assert_string_equal(gs_amount(-1234567.4).text, "-1,234,567");
    assert_string_equal(gs_amount(0.04213).text, "0.0421");
    assert_string_equal(gs_amount(1e300).text, "1e+300");
}

static void assert_labels(gs_axis axis, double least, double most, const char *expected) {
    GS_SCRATCH(pool);
    axis = gs_axis_fit(axis, least, most);
    const gs_ticks ticks = gs_axis_ticks(&axis, 4);
    gs_text labels = {.pool = pool};
    for (int i = 0; i < ticks.count; i++)
        gs_text_add(&labels, "%s%s", i ? " " : "", ticks.label[i].text);
    assert_string_equal(labels.bytes, expected);
}

TEST(axes_are_labelled_at_round_values) {
    const double new_year = (double)gs_date_time((gs_date){2015, 1, 1}), day = GS_DAY;
    const gs_axis time = {.kind = GS_AXIS_TIME};
    assert_labels((gs_axis){0}, -3, 14, "0 5 10");
    assert_labels((gs_axis){0}, 0, 0, "0 0.5 1");
    assert_labels((gs_axis){.kind = GS_AXIS_SHARE}, 0, 0.021, "0% 1% 2%");
    assert_labels((gs_axis){.kind = GS_AXIS_LOG2}, 1, 13, "1 2 4 8 16");
    assert_labels(time, new_year, new_year + 300 * day, "2015-01 2015-04 2015-07 2015-10");
    assert_labels(time, new_year, new_year + 0.9 * day, "2015-01-01 06:00 12:00 18:00");
}

TEST(a_chart_without_a_point_to_show_is_still_drawn) {
    GS_SCRATCH(pool);
    const gs_line line = {"<b>", (double[]){0, 1}, (double[]){NAN, INFINITY}, 2};
    gs_text svg = {.pool = pool};
    gs_chart_draw(&svg, &(gs_chart){.lines = &line, .line_count = 1});
    assert_non_null(strstr(svg.bytes, "&#60;b&#62;"));
    assert_null(strstr(svg.bytes, "nan"));
    assert_null(strstr(svg.bytes, "inf"));
}

TEST(a_quantile_parts_the_lower_values_from_the_higher) {
    gs_rng rng = {0};
    for (int count = 1; count < 60; count += 2) {
        float values[60];
        for (int i = 0; i < count; i++)
            values[i] = (float)gs_below(gs_next(&rng), 12);
        values[count] = NAN;
        const float median = gs_exact_quantile(values, count + 1, 0.5);
        for (int i = 0; i < count; i++)
            assert_true(i < count / 2 ? values[i] <= median : values[i] >= median);
        assert_true(values[count / 2] == median);
    }
}

TEST(hours_are_summed_to_whole_days) {
    enum { HOURS = 6 + 5 * 24 + 3 };
    const gs_columns hours = {GS_STEP_SECONDS, HOURS, -6 * GS_HOUR, GS_HOUR};
    const gs_columns days = gs_history_calendar(&hours);
    assert_int_equal(days.start, 0);
    assert_int_equal(days.steps, 5);
    float readings[HOURS], use[5];
    for (int hour = 0; hour < HOURS; hour++)
        readings[hour] = hour < 6 ? 100 : 2;
    readings[6 + 24] = readings[6 + 48] = readings[6 + 49] = readings[6 + 50] = NAN;
    gs_history_of(&hours, readings, &days, use);
    assert_near(use[0], 48, 0);
    assert_near(use[1], 48, 0);
    assert_true(isnan(use[2]));
}

TEST(every_feature_has_a_topic) {
    const gs_feature *const tables[] = {gs_profile_features, gs_indicator_features};
    for (int t = 0; t < GS_COUNT(tables); t++)
        for (const gs_feature *feature = tables[t]; feature->name; feature++)
            if (!gs_topic_of(feature->name))
                fail_test("%s has no topic", feature->name);
}

TEST(topics_are_ranked_by_their_sum_and_quote_their_strongest_feature) {
    GS_SCRATCH(pool);
    const char *const names[] = {"zero_share", "trailing_zeros", "mean",          "missing_share",
                                 "peak_ratio", "skew",           "negative_share"};
    const float values[] = {0.5f, 0.25f, 1, 0.2f, 9, 4, 0};
    const double contributions[] = {0.2, 0.3, 0.4, -1, 0.6, -0.7, 2};
    const gs_columns days = {GS_STEP_SECONDS, 30, 0, GS_DAY};
    const gs_columns features = gs_named_columns(names, GS_COUNT(names));
    const gs_population population = {days, .typical = (float[]){0, 0, 6, 0, 2, 0, 0},
                                      .low = (float[]){0, 0, 2, 0, 1, -1, 0},
                                      .high = (float[]){0, 0, 15, 0, 3, 1, 0}};
    const gs_evidence evidence = {.onset = -1};
    const gs_reasons reasons =
        gs_reasons_from_model(gs_reason_writer_create(pool, &population, &features, &days),
                              &evidence, values, contributions, NULL);
    assert_string_equal(reasons.sentence[0],
                        "the last 25% of the readings show no use (typical meter: 0%)");
    assert_string_equal(reasons.sentence[1],
                        "average use, spikes apart, is 1 kWh a day (typical meter: 6)");
    assert_string_equal(reasons.sentence[2], "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_never_round_to_none_or_all),
        cmocka_unit_test(axes_are_labelled_at_round_values),
        cmocka_unit_test(a_chart_without_a_point_to_show_is_still_drawn),
        cmocka_unit_test(a_quantile_parts_the_lower_values_from_the_higher),
        cmocka_unit_test(hours_are_summed_to_whole_days),
        cmocka_unit_test(every_feature_has_a_topic),
        cmocka_unit_test(topics_are_ranked_by_their_sum_and_quote_their_strongest_feature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
