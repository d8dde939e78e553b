#include "src/features/history.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"

enum { WEEK = 7, FEWEST_DAYS_A_WEEK = 5 };

gs_columns gs_history_calendar(const gs_columns *readings) {
    if (readings->kind != GS_STEP_SECONDS || GS_DAY % readings->step_seconds != 0)
        return *readings;
    const int64_t first = -gs_floor_div(-readings->start, GS_DAY);
    const int64_t days = gs_floor_div(gs_step_time(readings, readings->steps), GS_DAY) - first;
    if (readings->step_seconds == GS_DAY || days < GS_FEWEST_DAYS)
        return *readings;
    return (gs_columns){GS_STEP_SECONDS, days, first * GS_DAY, GS_DAY};
}

GS_VECTORISED void gs_history_of(const gs_columns *readings, const float *row,
                                 const gs_columns *history, float *use) {
    const int64_t steps = history->steps;
    row += readings->kind == GS_NAMED_COLUMNS ? 0 : gs_step_at(readings, history->start);
    if (history->step_seconds == readings->step_seconds) {
        for (int64_t t = 0; t < steps; t++)
            use[t] = gs_bounded(row[t]);
        return;
    }
    const int64_t parts = GS_DAY / readings->step_seconds;
    for (int64_t t = 0; t < steps; t++, row += parts)
        use[t] = 10 * gs_count_observed(row, parts) < 9 * parts
                     ? NAN
                     : gs_bounded((float)(gs_mean_of_observed(row, parts) * (double)parts));
}

const char *gs_per_step(gs_pool *pool, const gs_columns *calendar) {
    const double seconds = (double)calendar->step_seconds;
    if (calendar->kind == GS_STEP_MONTHS)
        return "a month";
    if (seconds == GS_DAY)
        return "a day";
    return seconds > GS_DAY ? gs_format(pool, "in %g days", seconds / GS_DAY)
                            : gs_format(pool, "in %g min", seconds / 60);
}

static float correlate(const float *one, const float *other) {
    int shared = 0;
    for (int day = 0; day < WEEK; day++)
        shared += !isnan(one[day] + other[day]);
    return shared < FEWEST_DAYS_A_WEEK ? NAN : gs_fit_line(one, other, WEEK).correlation;
}

gs_week_matrix gs_correlate_weeks(const gs_columns *history, const float *use, int64_t centre) {
    const int64_t monday = (WEEK - gs_weekday(history->start)) % WEEK;
    const int64_t weeks = (history->steps - monday) / WEEK;
    if (history->kind != GS_STEP_SECONDS || history->step_seconds != GS_DAY || weeks < 2)
        return (gs_week_matrix){0};
    const int shown = (int)gs_min(weeks, GS_MOST_WEEKS);
    const int64_t skipped = gs_clamp((centre - monday) / WEEK - shown / 2, 0, weeks - shown);
    gs_week_matrix matrix = {monday + skipped * WEEK, shown};
    use += matrix.first_day;
    for (int row = 0; row < shown; row++)
        for (int column = 0; column < shown; column++)
            matrix.value[row][column] = correlate(use + row * WEEK, use + column * WEEK);
    return matrix;
}
