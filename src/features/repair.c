#include "src/features/repair.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"
#include "src/features/lanes.h"
#include "src/features/resolution.h"
#include "src/features/sorted_sample.h"

// A glitch exceeds this many times the meter's 95th percentile, in either direction. Within a day
// an honest peak stands out further.
static const float GLITCH = 8, GLITCH_WITHIN_A_DAY = 100;
// A bill of several steps holds at least this share of what so many steps usually use.
static const float LEAST_BILL = 0.35f;
enum { FEWEST_READINGS = 5, MOST_SPREAD_MONTHS = 12, FEWEST_EMPTY_DAYS = 6, FEWEST_BILLS = 3 };

GS_INLINE bool is_empty(float reading) {
    return !(fabsf(reading) > 0);
}

typedef struct {
    float largest, sum;
    int32_t used;        // readings above zero
    int32_t after_empty; // those of them that may end a run of `least_empty` empty steps
} extent;

GS_VECTORISED static extent measure(const float *readings, int64_t steps, int64_t least_empty) {
    float largest[GS_ACCUMULATORS] = {0}, sums[GS_ACCUMULATORS] = {0};
    int32_t used[GS_ACCUMULATORS] = {0}, after_empty = 0;
    GS_IN_LANES(steps, const float size = gs_higher(fabsf(readings[i]), 0);
                largest[lane] = gs_higher(size, largest[lane]); sums[lane] += size;
                used[lane] += readings[i] > 0);
    for (int64_t t = least_empty; t < steps; t++)
        after_empty += (readings[t] > 0) & (int)is_empty(readings[t - 1]) &
                       (int)is_empty(readings[t - least_empty]);
    return (extent){gs_highest_lane(largest), gs_add_lanes(sums), gs_add_counts(used), after_empty};
}

// Of the readings above zero. With `plain`, only of those that follow another such reading.
GS_VECTORISED static void sort_used(const float *readings, int64_t steps, bool plain,
                                    float *scratch, gs_sorted_sample *sorted) {
    scratch[0] = readings[0] > 0 && !plain ? readings[0] : NAN;
    for (int64_t t = 1; t < steps; t++) {
        const bool counts = (readings[t] > 0) & (!plain | !is_empty(readings[t - 1]));
        scratch[t] = counts ? readings[t] : NAN;
    }
    gs_sort_sample(scratch, gs_copy_observed(scratch, steps, scratch), sorted);
}

GS_VECTORISED static void drop_glitches(float *readings, int64_t steps, float factor,
                                        float *scratch) {
    gs_sorted_sample sorted;
    sort_used(readings, steps, false, scratch, &sorted);
    if (sorted.count < FEWEST_READINGS)
        return;
    // Even in a short series, the yardstick lies below the two highest readings.
    const int high = (int)gs_min(sorted.count * 95 / 100, sorted.count - 3);
    const float limit = factor * sorted.values[high];
    for (int64_t t = 0; t < steps; t++)
        readings[t] = fabsf(readings[t]) > limit ? NAN : readings[t];
}

static int64_t empty_steps_before(const float *readings, int64_t step) {
    int64_t first = step;
    while (first > 0 && is_empty(readings[first - 1]))
        first--;
    return step - first;
}

// Spread evenly, a bill would pass for a meter that is stuck. So it follows the pattern of later
// weeks, from `*unused` on if there are enough of those. Where they were hardly read, it becomes a
// gap.
static void spread_bill(float *readings, int64_t steps, int64_t first, int64_t count, float bill,
                        int64_t *unused) {
    const int64_t start =
        *unused + count + 7 <= steps ? gs_max(*unused, first + count) : first + count;
    const int64_t later = first + 7 * gs_ceil_div(start - first, 7),
                  known = gs_clamp(steps - later, 0, count);
    const bool has_pattern = known && 2 * gs_count_observed(readings + later, known) >= count;
    const double usual = has_pattern ? gs_mean_of_observed(readings + later, known) : 0;
    const double unit = has_pattern ? gs_find_resolution(readings + later, known) : 0;
    for (int64_t i = 0; i < count; i++)
        readings[first + i] =
            usual > 0 && i < known
                ? gs_round_to(unit, readings[later + i] / usual * bill / (double)count)
                : NAN;
    *unused = later + count;
}

static void spread_bills_among_days(float *readings, int64_t steps, float usual) {
    int64_t next_first = -1, next_count = 0; // of the bill that was found last
    int64_t unused = 0;
    for (int64_t t = steps - 1; t >= 0; t--) {
        if (!(readings[t] > 3 * usual))
            continue;
        const int64_t empty = empty_steps_before(readings, t);
        const bool is_first = empty == t, starts_cycle = is_first && next_first == t + 1;
        unused = next_first == t + 1 ? unused : 0;
        if (starts_cycle) {
            // A meter's first bill is taken to be as long as its second.
            const int64_t count = gs_min(next_count, t + 1);
            spread_bill(readings, steps, t + 1 - count, count,
                        readings[t] * (float)count / (float)next_count, &unused);
        } else if (empty >= FEWEST_EMPTY_DAYS &&
                   readings[t] >
                       usual * (is_first ? FEWEST_EMPTY_DAYS : LEAST_BILL * (float)(empty + 1))) {
            spread_bill(readings, steps, next_first = t - empty, next_count = empty + 1,
                        is_first ? NAN : readings[t], &unused);
        }
    }
}

// Bills of two months or more come at even distances. `usual` is NaN if the meter has no others.
static void spread_bills_over_months(float *readings, int64_t steps, float usual) {
    for (int64_t last = steps - 1; last > 0; last--) {
        const int64_t cycle = readings[last] > 0 ? empty_steps_before(readings, last) + 1 : 1;
        if (cycle < 2 || cycle > MOST_SPREAD_MONTHS)
            continue;
        int64_t first = last, bills = 1;
        float sum = readings[last];
        for (; first >= cycle && readings[first - cycle] > 0 &&
               empty_steps_before(readings, first - cycle) >= gs_min(cycle - 1, first - cycle);
             bills++)
            sum += readings[first -= cycle];
        // Single months with gaps between them are no larger than any other month.
        if (bills < FEWEST_BILLS || sum / (float)bills < sqrtf((float)cycle) * 0.85f * usual)
            continue;
        for (int64_t t = gs_max(0, first - cycle + 1); t <= last; t++)
            readings[t] = readings[t + (last - t) % cycle] / (float)cycle;
        last = first - cycle + 1;
    }
}

void gs_repair_readings(const gs_columns *period, float *readings, int64_t steps, float *scratch) {
    const int64_t step = gs_step_seconds(period);
    const bool months = step > GS_WEEK;
    const extent all = measure(readings, steps, months ? 1 : FEWEST_EMPTY_DAYS);
    // Most meters have no reading that is large enough to be a glitch, or a bill among days.
    const bool has_peak = all.largest * (float)all.used > 3 * all.sum;
    if (all.after_empty && (months || (has_peak && step >= GS_DAY))) {
        gs_sorted_sample plain;
        sort_used(readings, steps, true, scratch, &plain);
        const float usual = gs_quantile(&plain, 0.5f);
        (months ? spread_bills_over_months : spread_bills_among_days)(readings, steps, usual);
    }
    if (has_peak)
        drop_glitches(readings, steps, step < GS_DAY ? GLITCH_WITHIN_A_DAY : GLITCH, scratch);
}
