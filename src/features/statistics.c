#include "src/features/statistics.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/features/arrays.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MEAN, DEVIATION, MAXIMUM, MINIMUM, MEDIAN, TREND, SKEW, KURTOSIS, STATISTICS };
enum { MOST_LENGTHS = 3 };

static const char *const statistic_names[STATISTICS] = {
    "mean", "deviation", "maximum", "minimum", "median", "trend", "skew", "kurtosis"};

static const struct {
    const char *name;
    int64_t seconds;
} window_lengths[] = {{"year", GS_YEAR}, {"quarter", GS_YEAR / 4}, {"month", GS_MONTH},
                      {"week", GS_WEEK}, {"day", GS_DAY},          {"four_hours", 4 * GS_HOUR}};

typedef struct {
    const char *name;
    int64_t first, steps;
} window;

typedef struct {
    int64_t steps, statistics, count, capacity;
    window *windows;
    float *bounded, *observed;
} summariser;

static void add_window(gs_pool *pool, summariser *plan, window added) {
    plan->windows =
        gs_reserve(pool, plan->windows, &plan->capacity, plan->count + 1, sizeof(window));
    plan->windows[plan->count++] = added;
}

// Takes the three longest window lengths that span at least two steps and fit into the period one
// and a half times. The oldest window of each length may be cut short, by half at most.
static void plan_windows(gs_pool *pool, const gs_columns *period, summariser *plan) {
    add_window(pool, plan, (window){"period", 0, period->steps});
    for (int length = 0, taken = 0; length < GS_COUNT(window_lengths) && taken < MOST_LENGTHS;
         length++) {
        const int64_t steps = gs_steps_in(period, window_lengths[length].seconds);
        if (steps < 2 || 2 * period->steps < 3 * steps)
            continue;
        taken++;
        for (int64_t end = period->steps, number = 1; 2 * end >= steps; end -= steps, number++)
            add_window(pool, plan,
                       (window){gs_format(pool, "%s_%" PRId64, window_lengths[length].name, number),
                                gs_max(0, end - steps), gs_min(steps, end)});
    }
}

static float median(float *values, int64_t count) {
    qsort(values, (size_t)count, sizeof *values, gs_rising_f32);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void summarise(const summariser *plan, const window *part, float all[STATISTICS]) {
    const float *readings = plan->bounded + part->first;
    const int64_t count = gs_copy_observed(readings, part->steps, plan->observed);
    for (int i = 0; i < STATISTICS; i++)
        all[i] = NAN;
    if (!count)
        return;
    const gs_moments moments = gs_array_moments(plan->observed, count);
    gs_array_range(plan->observed, count, &all[MINIMUM], &all[MAXIMUM]);
    all[MEAN] = moments.mean;
    all[DEVIATION] = moments.deviation;
    all[MEDIAN] = median(plan->observed, count);
    all[TREND] = gs_fit_line(NULL, readings, part->steps).slope;
    all[SKEW] = moments.skew;
    all[KURTOSIS] = moments.kurtosis;
}

static void extract(void *self, const float *readings, float *features) {
    const summariser *plan = self;
    for (int64_t t = 0; t < plan->steps; t++)
        plan->bounded[t] = gs_bounded(readings[t]);
    for (int64_t w = 0; w < plan->count; w++) {
        float all[STATISTICS];
        summarise(plan, &plan->windows[w], all);
        for (int64_t i = 0; i < gs_min(plan->statistics, STATISTICS); i++)
            *features++ = all[i];
    }
}

gs_extractor gs_statistics_extractor(gs_pool *pool, const gs_columns *period, int64_t statistics) {
    summariser *plan = GS_NEW(pool, summariser, 1);
    *plan = (summariser){.steps = period->steps,
                         .statistics = statistics,
                         .bounded = GS_NEW(pool, float, period->steps),
                         .observed = GS_NEW(pool, float, period->steps)};
    plan_windows(pool, period, plan);
    const int64_t count = plan->count * statistics;
    const char **names = GS_NEW(pool, const char *, count);
    for (int64_t i = 0; i < count; i++)
        names[i] = gs_format(pool, "%s_%s", plan->windows[i / statistics].name,
                             statistic_names[i % statistics]);
    const gs_columns columns = gs_named_columns(names, count);
    return (gs_extractor){.columns = columns, .useful = columns, .self = plan, .apply = extract};
}
