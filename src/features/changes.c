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
#include "src/features/cycle.h"
#include "src/features/sorted_sample.h"

enum { ALL = 1 << 30 };

struct gs_change_describer {
    gs_columns period;
    const float *log_season;
    float days_a_step;
    gs_cycle week;

    // The current meter, over the steps from `first` up to `end`.
    int64_t first, end, count;
    gs_packed_use read;
    float *residual, *scratch;
    float *sums, *move_sums; // of the residuals and of their changes, before each reading
    float noise;             // the mean change from one residual to the next
};

gs_change_describer *gs_change_describer_create(gs_pool *pool, const gs_columns *period,
                                                const float *log_season) {
    gs_change_describer *meter = GS_NEW(pool, gs_change_describer, 1);
    const int64_t steps = period->steps;
    *meter = (gs_change_describer){.period = *period,
                                   .log_season = log_season,
                                   .days_a_step = (float)gs_step_seconds(period) / GS_DAY,
                                   .week = gs_week_cycle(pool, period),
                                   .read = gs_packed_use_create(pool, steps),
                                   .residual = GS_NEW(pool, float, steps),
                                   .scratch = GS_NEW(pool, float, 3 * steps),
                                   .sums = GS_NEW(pool, float, steps + 1),
                                   .move_sums = GS_NEW(pool, float, steps + 1)};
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
    return meter->read.places.before[gs_clamp(step, meter->first, meter->end)];
}

static float mean_of_steps(const gs_change_describer *meter, int64_t first, int64_t end) {
    return mean_of(meter, reading_from(meter, first), reading_from(meter, end));
}

static float days_since(const gs_change_describer *meter, int64_t reading) {
    return (float)(meter->end - meter->read.places.step[reading]) * meter->days_a_step;
}

GS_VECTORISED static void take_logs(gs_change_describer *meter) {
    const int64_t count = meter->count;
    // The offset keeps a few days of zero from outweighing a lasting fall.
    const float offset = 0.03f * gs_array_sum(meter->read.use, count) / (float)count + 1e-9f;
    const float usual = gs_array_sum(meter->read.season, count) / (float)count;
    float *residual = meter->residual, *season = meter->read.season;
    for (int64_t i = 0; i < count; i++) {
        season[i] -= usual;
        residual[i] = gs_log(meter->read.use[i] + offset) - season[i];
    }
}

static void add_up_residuals(gs_change_describer *meter) {
    const float *residual = meter->residual;
    float sum = 0, moves = 0, last = residual[0];
    for (int64_t i = 0; i < meter->count; i++) {
        const float next = residual[i];
        meter->sums[i + 1] = sum += next;
        meter->move_sums[i + 1] = moves += fabsf(next - last);
        last = next;
    }
    meter->noise = moves / (float)meter->count + 0.02f;
}

// The drops over a week and a month around the reading at `sums`, as far as the latest mean
// residual, `now`, bears them out. `earlier` and `later` count the readings on each side.
GS_INLINE float sharpness(const float *sums, int32_t earlier, int32_t later, int32_t week,
                          int32_t month, float now) {
    const int32_t near_before = earlier < week ? earlier : week,
                  far_before = earlier < month ? earlier : month;
    const int32_t near_after = later < week ? later : week,
                  far_after = later < month ? later : month;
    const float before = (*sums - sums[-far_before]) / (float)far_before;
    const float near = (*sums - sums[-near_before]) / (float)near_before -
                       (sums[near_after] - *sums) / (float)near_after;
    const float far = before - (sums[far_after] - *sums) / (float)far_after;
    const float lasting = before - now < far ? before - now : far;
    const int32_t shorter = far_before < far_after ? far_before : far_after;
    return (near + far + 2 * lasting) * (float)shorter / ((float)shorter + (float)week);
}

// Returns the number of readings before it, or 0 if there are too few.
GS_VECTORISED static int64_t sharpest_fall(const gs_change_describer *meter, int64_t margin) {
    const int32_t count = (int32_t)meter->count, week = (int32_t)steps_in(meter, 7),
                  month = (int32_t)steps_in(meter, 35), end = count - (int32_t)margin + 1;
    if (end <= margin)
        return 0;
    const float *sums = meter->sums, now = mean_of(meter, count - steps_in(meter, 21), count);
    float *restrict merit = meter->scratch, least, most;
    // Away from the ends all windows are whole, which lets the loop be vectorised.
    for (int64_t i = month; i <= count - month; i++)
        merit[i] = sharpness(sums + i, month, month, week, month, now);
    for (int32_t i = (int32_t)margin; i < end; i++) {
        if (i >= month && i <= count - month)
            i = count - month;
        merit[i] = sharpness(sums + i, i, count - i, week, month, now);
    }
    gs_array_range(merit + margin, end - margin, &least, &most);
    int64_t best = margin;
    while (merit[best] < most)
        best++;
    return best;
}

// The share of some readings that equal their highest, as under a cap; the highest itself does not
// count. NaN if all are 0.
static float share_at_cap(const float *use, int64_t count) {
    float least, most;
    gs_array_range(use, count, &least, &most);
    const int64_t at_cap = count - gs_array_count_below(use, count, 0.98f * most);
    return most > 0 ? gs_ratio((double)(at_cap - 1), (double)(count - 1)) : NAN;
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
    const int32_t *step = meter->read.places.step, *before = meter->read.places.before;
    const int64_t from = step[gs_max(first, 0)], to = step[gs_min(end, meter->count) - 1] + 1;
    gs_unpack_series(meter->residual, before, from, to, meter->scratch);
    gs_cycle_means(&meter->week, meter->scratch, before, from, to, 1, means);
}

// A thief keeps the household's week, and a new tenant brings another.
static float week_kept(const gs_change_describer *meter, int64_t onset) {
    if (gs_step_seconds(&meter->period) != GS_DAY ||
        gs_min(onset, meter->count - onset) < 3 * GS_WEEKDAYS)
        return NAN;
    float before[GS_WEEKDAYS] = {0}, after[GS_WEEKDAYS] = {0};
    weekday_means(meter, onset - 20 * GS_WEEKDAYS, onset, before);
    weekday_means(meter, onset, onset + 20 * GS_WEEKDAYS, after);
    return gs_fit_line(before, after, GS_WEEKDAYS).correlation;
}

static void describe_time_since(const gs_change_describer *meter, int64_t onset,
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
    fall->share_at_cap = share_at_cap(meter->read.use + onset, later);
    if (later >= quarter)
        fall->season_follow =
            gs_fit_line(meter->read.season + onset, meter->residual + onset, later).correlation;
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
    const int64_t then = meter->read.places.step[onset] - steps_in(meter, 364);
    fall->drop_last_year =
        mean_of_steps(meter, then - 2 * month, then) - mean_of_steps(meter, then, then + 2 * month);
    fall->season_move = meter->read.season[gs_min(onset + month, meter->count - 1)] -
                        meter->read.season[gs_max(0, onset - month)];
    fall->week_kept = week_kept(meter, onset);
    compare_quantiles(meter, onset, fall);
    describe_time_since(meter, onset, fall);
}

static void describe_levels(const gs_change_describer *meter, gs_change_features *features) {
    const int64_t count = meter->count, month = steps_in(meter, 30), year = steps_in(meter, 364);
    for (int m = 0; m < GS_COUNT(features->month_level); m++)
        features->month_level[m] = mean_of(meter, count - (m + 1) * month, count - m * month);
    features->latest_level[0] = mean_of(meter, count - steps_in(meter, 4), count);
    features->latest_level[1] = mean_of(meter, count - gs_max(steps_in(meter, 14), 2), count);
    const int64_t reaches[] = {month, 3 * month, 6 * month},
                  end = meter->read.places.step[count - 1] + 1;
    for (int r = 0; r < GS_COUNT(reaches); r++)
        features->year_drop[r] = mean_of_steps(meter, end - year - reaches[r], end - year) -
                                 mean_of_steps(meter, end - reaches[r], end);
}

static void describe_recent(const gs_change_describer *meter, gs_change_features *features) {
    const int64_t count = meter->count, recent = gs_min(count, gs_max(steps_in(meter, 64), 6)),
                  first = count - recent;
    const float *use = meter->read.use;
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
    features->recent_missing = 1 - gs_ratio((double)recent, meter->read.places.step[count - 1] + 1 -
                                                                meter->read.places.step[first]);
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
GS_VECTORISED static gs_steps_found remove_season(gs_change_describer *meter, int64_t margin,
                                                  float *sensitivity) {
    const int64_t count = meter->count;
    take_logs(meter);
    // The penalty is that of a month of readings, at a season as strong as a usual winter's.
    const float penalty = 0.02f * (float)steps_in(meter, 30) +
                          0.03f * gs_array_dot(meter->read.season, meter->read.season, count);
    const gs_steps_found found =
        gs_fit_steps(meter->residual, meter->read.season, count, margin, penalty, meter->scratch);
    const gs_step_fit *better = found.rise.gain > found.fall.gain ? &found.rise : &found.fall;
    *sensitivity = better->before ? better->sensitivity : found.sensitivity;
    for (int64_t i = 0; i < count; i++)
        meter->residual[i] += (found.sensitivity - *sensitivity) * meter->read.season[i];
    add_up_residuals(meter);
    return found;
}

void gs_describe_changes(gs_change_describer *meter, const float *use, int64_t first, int64_t end,
                         gs_change_features *features) {
    for (int i = 0; i < GS_CHANGE_FEATURES; i++)
        ((float *)features)[i] = NAN;
    meter->first = first, meter->end = gs_max(first, end);
    meter->count = gs_pack_use(use, meter->log_season, first, meter->end, &meter->read);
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
