#include "src/readings/zone.h"

#include "src/base/calendar.h"
#include "src/base/numeric.h"
#include "src/readings/period.h"
#include "src/readings/steps.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <time.h>

// Between them these have changes at midnight, in the south, of half an hour, at negative times,
// with a winter that counts as the exception, and none at all.
static const char *const ZONES[] = {"Europe/Berlin",
                                    "America/Santiago",
                                    "Australia/Lord_Howe",
                                    "America/Nuuk",
                                    "Europe/Dublin",
                                    "Africa/Cairo",
                                    "Asia/Beirut",
                                    "America/Havana",
                                    "Asia/Kathmandu",
                                    "Asia/Jerusalem",
                                    "UTC"};

TEST(offsets_are_those_of_the_c_library) {
    GS_SCRATCH(scratch);
    for (int i = 0; i < GS_COUNT(ZONES); i++) {
        gs_zone zone;
        assert_int_equal(gs_zone_read(scratch, ZONES[i], &zone, &(gs_error){{0}}), GS_OK);
        setenv("TZ", ZONES[i], 1);
        tzset();
        struct tm local;
        for (time_t instant = 0; instant < 4100000000; instant += 40 * GS_DAY)
            assert_int_equal(60 * gs_zone_offset(&zone, instant),
                             localtime_r(&instant, &local)->tm_gmtoff);
        for (const gs_clock_change *at = zone.changes + 1; at < zone.changes + zone.count; at++)
            for (time_t instant = at->instant - 1; instant > 0 && instant <= at->instant; instant++)
                assert_int_equal(60 * gs_zone_offset(&zone, instant),
                                 localtime_r(&instant, &local)->tm_gmtoff);
    }
}

static void assert_showings(const gs_zone *zone, gs_date day, int64_t minute, int first,
                            int second) {
    const gs_showings found = gs_zone_showings(zone, gs_date_time(day) + 60 * minute);
    assert_int_equal(found.first, first);
    assert_int_equal(found.second, second);
}

TEST(clocks_skip_and_repeat_times) {
    GS_SCRATCH(scratch);
    gs_zone zone;
    assert_int_equal(gs_zone_read(scratch, "Europe/Berlin", &zone, &(gs_error){{0}}), GS_OK);
    assert_showings(&zone, (gs_date){2023, 3, 26}, 119, 60, 60);
    assert_showings(&zone, (gs_date){2023, 3, 26}, 120, 60, 120);
    assert_showings(&zone, (gs_date){2023, 3, 26}, 180, 120, 120);
    assert_showings(&zone, (gs_date){2023, 10, 29}, 119, 120, 120);
    assert_showings(&zone, (gs_date){2023, 10, 29}, 179, 120, 60);
    assert_showings(&zone, (gs_date){2023, 10, 29}, 180, 60, 60);
}

TEST(other_files_are_no_zones) {
    GS_SCRATCH(scratch);
    static const char *const names[] = {"zone.tab", "Europe", "Europe/Atlantis", ""};
    gs_zone zone;
    for (int i = 0; i < GS_COUNT(names); i++)
        assert_int_equal(gs_zone_read(scratch, names[i], &zone, &(gs_error){{0}}), GS_USAGE);
}

TEST(steps_are_parsed) {
    assert_int_equal(gs_parse_step("30s", 0), 30);
    assert_int_equal(gs_parse_step("15 min", 0), 900);
    assert_int_equal(gs_parse_step("week", 0), 7 * GS_DAY);
    assert_int_equal(gs_parse_step("1mo", 0), GS_MONTHLY);
    assert_int_equal(gs_parse_step("6", 1), 6);
    static const char *const bad[] = {"6", "", "0h", "-1d", "2mo", "1y", "99999999999999999999d"};
    for (int i = 0; i < GS_COUNT(bad); i++)
        assert_int_equal(gs_parse_step(bad[i], 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_are_those_of_the_c_library),
        cmocka_unit_test(clocks_skip_and_repeat_times),
        cmocka_unit_test(other_files_are_no_zones),
        cmocka_unit_test(steps_are_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
