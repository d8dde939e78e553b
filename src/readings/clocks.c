#include "src/readings/clocks.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/readings/steps.h"

enum { OFFSET_BOUND = 24 * 60, DAYLIGHT_SAVING = 60 };

void gs_move_to_clock(gs_moment *moment, int offset_minutes) {
    moment->time += (int64_t)(offset_minutes - moment->offset_minutes) * 60;
    moment->offset_minutes = offset_minutes;
}

enum { SUNDAY = 6 };

static bool is_sunday_night(int64_t time, int64_t from, int64_t to) {
    return time % GS_DAY >= from && time % GS_DAY <= to && gs_weekday(time) == SUNDAY;
}

bool gs_clocks_may_go_back(int64_t time) {
    if (!is_sunday_night(time, GS_HOUR, 4 * GS_HOUR - 1))
        return false;
    const gs_date date = gs_time_date(time);
    return (date.month == 10 && date.day >= 25) ||
           ((date.month == 11 || date.month == 4) && date.day <= 7);
}

bool gs_clocks_may_go_forward(int64_t time) {
    if (!is_sunday_night(time, 2 * GS_HOUR, 4 * GS_HOUR))
        return false;
    const gs_date date = gs_time_date(time);
    return (date.month == 3 && (date.day >= 25 || (date.day >= 8 && date.day <= 14))) ||
           (date.month == 10 && date.day <= 7);
}

void gs_clocks_note(gs_clocks *clocks, const gs_moment *moment) {
    // A midnight may just name a day, which is the same day on any clock.
    if (!moment->has_offset || moment->time % GS_DAY == 0)
        return;
    const int64_t day = moment->time / GS_DAY;
    clocks->above_least[day] =
        gs_max(clocks->above_least[day], OFFSET_BOUND + moment->offset_minutes);
    clocks->below_most[day] =
        gs_max(clocks->below_most[day], OFFSET_BOUND - moment->offset_minutes);
}

bool gs_clocks_are_mixed(const gs_clocks *clocks) {
    int64_t above = 0, below = 0;
    for (int64_t day = 0, changing_days = 0; day < GS_CLOCK_DAYS; day++) {
        above = gs_max(above, clocks->above_least[day]);
        below = gs_max(below, clocks->below_most[day]);
        const bool changes = clocks->above_least[day] + clocks->below_most[day] > 2L * OFFSET_BOUND;
        changing_days = changes ? changing_days + 1 : 0;
        if (changing_days > 1)
            return true;
    }
    return above + below > 2 * OFFSET_BOUND + DAYLIGHT_SAVING;
}
