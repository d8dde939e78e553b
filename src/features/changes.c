// The series is first turned into residuals: log use, less the shared season times this meter's own
// sensitivity to it. The sensitivity is fitted together with the best lasting step, so that a fall
// in spring is not credited to the weather, nor the weather to a thief.
//
// Two onsets are then described. One is that best step. The other is where use fell most sharply
// and stayed down, since tampering acts overnight while habits change over weeks. Running sums make
// the mean of any window cost two look-ups, so trying every onset stays linear in the readings.
//
// Gaps are skipped: a window of 30 days holds the 30 nearest readings.
#include "src/features/changes.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/base/vector_math.h"
#include "src/features/arrays.h"
#include "src/features/change_point.h"

enum { ALL = 1 << 30, WEEK = 7 };

struct gs_change_describer {
    gs_columns period;
    const float *log_season;
    float days_a_step;

    // The current meter. Each array has an entry for each reading, and the sums one more.
    int64_t count, end;
    int32_t *step;
    float *use, *season, *residual, *scratch;
    float *sums, *move_sums;
    float noise; // the mean change from one residual to the next
};

gs_change_describer *gs_change_describer_create(gs_pool *pool, const gs_columns *period,
                                                const float *log_season) {
    gs_change_describer *meter = GS_NEW(pool, gs_change_describer, 1);
    const int64_t steps = period->steps;
    *meter = (gs_change_describer){.period = *period,
                                   .log_season = log_season,
                                   .days_a_step = (float)gs_step_seconds(period) / GS_DAY,
                                   .step = GS_NEW(pool, int32_t, steps)};
    float **arrays[] = {&meter->use,     &meter->season, &meter->residual,
                        &meter->scratch, &meter->sums,   &meter->move_sums};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(pool, float, steps + 1);
    return meter;
}

// At least one.
static int64_t steps_in(const gs_change_describer *meter, int64_t days) {
    return gs_max(1, (int64_t)((float)days / meter->days_a_step + 0.5f));
}

// The mean residual of the readings from `first` up to `end`, as far as there are any.
static float mean_of(const gs_change_describer *meter, int64_t first, int64_t end) {
    first = gs_max(first, 0), end = gs_min(end, meter->count);
    return end > first ? (meter->sums[end] - meter->sums[first]) / (float)(end - first) : NAN;
}

static float roughness_of(const gs_change_describer *meter, int64_t first, int64_t end) {
    first = gs_max(first, 0) + 1, end = gs_min(end, meter->count);
    return end > first ? (meter->move_sums[end] - meter->move_sums[first]) / (float)(end - first)
                       : NAN;
}

// The first reading at a step or after it.
static int64_t reading_from(const gs_change_describer *meter, int64_t step) {
    int64_t low = 0, high = meter->count;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (meter->step[middle] < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static float mean_of_steps(const gs_change_describer *meter, int64_t first, int64_t end) {
    return mean_of(meter, reading_from(meter, first), reading_from(meter, end));
}

static float days_since(const gs_change_describer *meter, int64_t reading) {
    return (float)(meter->end - meter->step[reading]) * meter->days_a_step;
}

static void load_readings(gs_change_describer *meter, const float *use, int64_t first,
                          int64_t end) {
    int64_t count = 0;
    for (int64_t t = first; t < end; t++) {
        meter->step[count] = (int32_t)t;
        meter->use[count] = use[t] > 0 ? gs_bounded(use[t]) : 0;
        meter->season[count] = meter->log_season[t];
        count += !isnan(use[t]);
    }
    meter->count = count;
    meter->end = end;
}

GS_VECTORISED static void take_logs(gs_change_describer *meter) {
    const int64_t count = meter->count;
    // The offset keeps a few days of zero from outweighing a lasting fall.
    const float offset = 0.03f * gs_array_sum(meter->use, count) / (float)count + 1e-9f;
    const float usual = gs_array_sum(meter->season, count) / (float)count;
    float *residual = meter->residual, *season = meter->season;
    for (int64_t i = 0; i < count; i++) {
        season[i] -= usual;
        residual[i] = gs_log(meter->use[i] + offset) - season[i];
    }
}

static void add_up_residuals(gs_change_describer *meter) {
    float sum = 0, moves = 0;
    for (int64_t i = 0; i < meter->count; i++) {
        meter->sums[i + 1] = sum += meter->residual[i];
        meter->move_sums[i + 1] = moves +=
            i ? fabsf(meter->residual[i] - meter->residual[i - 1]) : 0;
    }
    meter->noise = moves / (float)meter->count + 0.02f;
}

// The drops over a week and a month, as far as the latest use bears them out.
GS_VECTORISED static int64_t sharpest_fall(const gs_change_describer *meter, int64_t margin) {
    const int32_t count = (int32_t)meter->count, week = (int32_t)steps_in(meter, 7),
                  month = (int32_t)steps_in(meter, 35);
    const float *sums = meter->sums, now = mean_of(meter, count - steps_in(meter, 21), count);
    float *restrict merit = meter->scratch;
    for (int32_t i = (int32_t)margin; i <= count - (int32_t)margin; i++) {
        const int32_t near_before = i < week ? i : week, far_before = i < month ? i : month;
        const int32_t near_after = count - i < week ? count - i : week,
                      far_after = count - i < month ? count - i : month;
        const float before = (sums[i] - sums[i - far_before]) / (float)far_before;
        const float near = (sums[i] - sums[i - near_before]) / (float)near_before -
                           (sums[i + near_after] - sums[i]) / (float)near_after;
        const float far = before - (sums[i + far_after] - sums[i]) / (float)far_after;
        const float lasting = before - now < far ? before - now : far;
        const int32_t shorter = far_before < far_after ? far_before : far_after;
        merit[i] = (near + far + 2 * lasting) * (float)shorter / ((float)shorter + (float)week);
    }
    int64_t best = 0;
    for (int64_t i = margin; i <= count - margin; i++)
        best = !best || merit[i] > merit[best] ? i : best;
    return best;
}

// The share of some readings that lie at their highest, as a cap leaves them.
static float share_at_cap(const float *use, int64_t count) {
    float least, most;
    gs_array_range(use, count, &least, &most);
    return gs_ratio((double)(count - gs_array_count_below(use, count, 0.98f * most)),
                    (double)count);
}

// A share of the use takes as much from the quiet days as from the busy ones. Saving rarely does.
static void compare_quantiles(const gs_change_describer *meter, int64_t onset,
                              gs_fall_features *fall) {
    static const float shares[] = {0, 0.1f, 0.5f, 0.9f, 1};
    const int64_t reach = gs_max(steps_in(meter, 64), 6), later = meter->count - onset;
    gs_sorted_sample before, after;
    gs_sort_sample(meter->residual + gs_max(0, onset - reach), gs_min(onset, reach), &before);
    gs_sort_sample(meter->residual + onset, gs_min(later, reach), &after);
    for (int q = 0; q < GS_COUNT(shares); q++)
        fall->quantile_drop[q] = gs_quantile(&before, shares[q]) - gs_quantile(&after, shares[q]);
    const int64_t below =
        gs_array_count_below(meter->residual + onset, later, gs_quantile(&before, 0.5f));
    fall->share_back = 1 - gs_ratio((double)below, (double)later);
}

static void weekday_means(const gs_change_describer *meter, int64_t first, int64_t end,
                          float *means) {
    float counts[WEEK] = {0};
    for (int64_t i = gs_max(first, 0); i < gs_min(end, meter->count); i++) {
        means[meter->step[i] % WEEK] += meter->residual[i];
        counts[meter->step[i] % WEEK]++;
    }
    for (int day = 0; day < WEEK; day++)
        means[day] = gs_ratio(means[day], counts[day]);
}

// A thief keeps the household's week, and a new tenant brings another.
static float week_kept(const gs_change_describer *meter, int64_t onset) {
    if (gs_step_seconds(&meter->period) != GS_DAY || gs_min(onset, meter->count - onset) < 3 * WEEK)
        return NAN;
    float before[WEEK] = {0}, after[WEEK] = {0};
    weekday_means(meter, onset - 20 * WEEK, onset, before);
    weekday_means(meter, onset, onset + 20 * WEEK, after);
    return gs_fit_line(before, after, WEEK).correlation;
}

static void describe_aftermath(const gs_change_describer *meter, int64_t onset,
                               gs_fall_features *fall) {
    const int64_t count = meter->count, later = count - onset,
                  quarter = gs_max(steps_in(meter, 91), 4);
    const float before = mean_of(meter, onset - quarter, onset);
    fall->drop_now[0] = before - mean_of(meter, gs_max(onset, count - steps_in(meter, 10)), count);
    fall->drop_now[1] = before - mean_of(meter, gs_max(onset, count - steps_in(meter, 45)), count);
    const int64_t fortnight = gs_min(steps_in(meter, 14), later);
    float highest = -INFINITY;
    for (int64_t i = onset; i + fortnight <= count; i += gs_ceil_div(fortnight, 2))
        highest = fmaxf(highest, mean_of(meter, i, i + fortnight));
    fall->largest_recovery = highest - before;
    fall->roughness_after = roughness_of(meter, onset, onset + quarter);
    fall->roughness_ratio =
        (fall->roughness_after + 0.01f) / (roughness_of(meter, onset - quarter, onset) + 0.01f);
    fall->share_at_cap = share_at_cap(meter->use + onset, later);
    if (later >= quarter)
        fall->season_follow =
            gs_fit_line(meter->season + onset, meter->residual + onset, later).correlation;
}

static void describe_fall(const gs_change_describer *meter, int64_t onset, gs_fall_features *fall) {
    static const int64_t reaches[] = {3, 10, 30, 91, ALL};
    if (!onset)
        return;
    const int64_t later = meter->count - onset, month = steps_in(meter, 30);
    fall->age = days_since(meter, onset);
    fall->history_before = (float)onset * meter->days_a_step;
    for (int r = 0; r < GS_COUNT(reaches); r++) {
        // In long steps, the shortest reaches would all be one step.
        const int64_t reach = gs_max(steps_in(meter, reaches[r]), r + 1);
        fall->drop[r] = mean_of(meter, onset - reach, onset) - mean_of(meter, onset, onset + reach);
    }
    fall->score[0] = fall->drop[1] / meter->noise;
    fall->score[1] =
        fall->drop[4] / meter->noise * sqrtf((float)(onset * later) / (float)meter->count);
    fall->peak_before = mean_of(meter, onset - month, onset) - mean_of(meter, 0, onset - month);
    const int64_t then = meter->step[onset] - steps_in(meter, 364);
    fall->drop_last_year =
        mean_of_steps(meter, then - 2 * month, then) - mean_of_steps(meter, then, then + 2 * month);
    fall->season_move = meter->season[gs_min(onset + month, meter->count - 1)] -
                        meter->season[gs_max(0, onset - month)];
    fall->week_kept = week_kept(meter, onset);
    compare_quantiles(meter, onset, fall);
    describe_aftermath(meter, onset, fall);
}

static void describe_levels(const gs_change_describer *meter, gs_change_features *features) {
    const int64_t count = meter->count, month = steps_in(meter, 30), year = steps_in(meter, 364);
    for (int m = 0; m < GS_COUNT(features->month_level); m++)
        features->month_level[m] = mean_of(meter, count - (m + 1) * month, count - m * month);
    features->latest_level[0] = mean_of(meter, count - steps_in(meter, 4), count);
    features->latest_level[1] = mean_of(meter, count - gs_max(steps_in(meter, 14), 2), count);
    const int64_t reaches[] = {month, 3 * month, 6 * month}, end = meter->step[count - 1] + 1;
    for (int r = 0; r < GS_COUNT(reaches); r++)
        features->year_drop[r] = mean_of_steps(meter, end - year - reaches[r], end - year) -
                                 mean_of_steps(meter, end - reaches[r], end);
}

static void describe_recent(const gs_change_describer *meter, gs_change_features *features) {
    const int64_t count = meter->count, recent = gs_min(count, gs_max(steps_in(meter, 64), 6)),
                  first = count - recent;
    const float *use = meter->use;
    gs_sorted_sample sorted;
    gs_sort_sample(meter->residual + first, recent, &sorted);
    const float low = gs_quantile(&sorted, 0.1f), middle = gs_quantile(&sorted, 0.5f),
                high = gs_quantile(&sorted, 0.9f);
    features->recent_spread = high - low;
    features->recent_skew = gs_ratio(high + low - 2 * middle, high - low);
    features->recent_floor = sorted.values[0] - middle;
    features->recent_level = gs_array_sum(use + first, recent) / (float)recent;
    features->overall_level = gs_array_sum(use, count) / (float)count;
    features->recent_roughness = roughness_of(meter, first, count);
    features->overall_roughness = roughness_of(meter, 0, count);
    features->recent_cap_share = share_at_cap(use + first, recent);
    features->recent_zeros =
        gs_ratio((double)gs_array_count_below(use + first, recent, 1e-30f), (double)recent);
    features->overall_zeros =
        gs_ratio((double)gs_array_count_below(use, count, 1e-30f), (double)count);
    features->recent_missing =
        1 - gs_ratio((double)recent, meter->step[count - 1] + 1 - meter->step[first]);
    int64_t same = count - 1;
    while (same > 0 && use[same - 1] == use[count - 1])
        same--;
    const float unchanged = (float)(count - same) * meter->days_a_step;
    features->zero_days = use[count - 1] > 0 ? 0 : unchanged;
    features->flat_days = use[count - 1] > 0 ? unchanged : 0;
    features->silent_days = days_since(meter, count - 1) - meter->days_a_step;
    features->history_days = (float)count * meter->days_a_step;
}

// Leaves residuals with a mean of 0, and returns the two best steps.
static gs_steps_found remove_season(gs_change_describer *meter, int64_t margin,
                                    float *sensitivity) {
    const int64_t count = meter->count;
    take_logs(meter);
    // The penalty is that of a month of readings, at a season as strong as a usual winter's.
    const float penalty = 0.02f * (float)steps_in(meter, 30) +
                          0.03f * gs_array_dot(meter->season, meter->season, count);
    const gs_steps_found found =
        gs_fit_steps(meter->residual, meter->season, count, margin, penalty);
    const gs_step_fit *better = found.rise.gain > found.fall.gain ? &found.rise : &found.fall;
    *sensitivity = better->before ? better->sensitivity : found.sensitivity;
    for (int64_t i = 0; i < count; i++)
        meter->residual[i] += (found.sensitivity - *sensitivity) * meter->season[i];
    add_up_residuals(meter);
    return found;
}

void gs_describe_changes(gs_change_describer *meter, const float *use, int64_t first, int64_t end,
                         gs_change_features *features) {
    for (int i = 0; i < GS_CHANGE_FEATURES; i++)
        ((float *)features)[i] = NAN;
    load_readings(meter, use, first, end);
    features->history_days = 0;
    if (!meter->count)
        return;
    const int64_t margin = steps_in(meter, 4);
    const gs_steps_found found = remove_season(meter, margin, &features->season_sensitivity);
    describe_levels(meter, features);
    describe_recent(meter, features);
    describe_fall(meter, found.fall.before, &features->step);
    describe_fall(meter, sharpest_fall(meter, margin), &features->sharp);
    const int64_t rise = found.rise.before;
    if (!rise)
        return;
    features->rise_score = sqrtf(found.rise.gain) / meter->noise;
    features->rise_age = days_since(meter, rise);
    features->rise_size = mean_of(meter, rise, meter->count) - mean_of(meter, 0, rise);
}
