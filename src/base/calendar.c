#include "src/base/calendar.h"

#include "src/base/numeric.h"

#include <inttypes.h>
#include <time.h>

static struct tm broken_down(int64_t time) {
    const time_t seconds = time;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return parts;
}

int64_t gs_date_time(gs_date date) {
    struct tm parts = {.tm_year = date.year - 1900, .tm_mon = date.month - 1, .tm_mday = date.day};
    return timegm(&parts);
}

gs_date gs_time_date(int64_t time) {
    const struct tm parts = broken_down(time);
    return (gs_date){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday};
}

int gs_weekday(int64_t time) {
    const int64_t days_since_a_monday = gs_floor_div(time, GS_DAY) + 3;
    return (int)(days_since_a_monday - 7 * gs_floor_div(days_since_a_monday, 7));
}

gs_time_text gs_format_time(int64_t time, bool with_clock) {
    const struct tm parts = broken_down(time);
    gs_time_text result = {{0}};
    strftime(result.text, sizeof result.text, with_clock ? "%FT%T" : "%F", &parts);
    return result;
}
