// Features for rows of a single day. With so few readings, the way in which appliances switch on,
// hold steady and die away says more than any trend.
#include "src/base/numeric.h"
#include "src/base/vector_math.h"
#include "src/features/profile_internal.h"

static void describe_floors(const gs_profiler *meter, gs_profile *profile) {
    const float base = profile->p25 + 0.01f * meter->mean;
    for (int64_t i = 0; i < meter->count; i++) {
        float *floor = &profile->two_hour_floor[meter->day.slot[meter->step[i]] / 2];
        *floor = fminf(*floor, gs_ratio(meter->use[i], base));
    }
}

static void describe_steadiness(const gs_profiler *meter, gs_profile *profile) {
    const int64_t count = meter->count - 1;
    const float *use = meter->use, *moves = meter->moves;
    float *picked = meter->scratch;
    int64_t high = 0;
    for (int64_t i = 0; i < count; i++) {
        picked[high] = moves[i];
        high += use[i] > meter->mean && use[i + 1] > meter->mean;
    }
    profile->high_roughness = gs_mean_between(picked, 0, high);
    for (int64_t i = 0; i + 3 < count; i++)
        profile->least_roughness = fminf(
            profile->least_roughness, (moves[i] + moves[i + 1] + moves[i + 2] + moves[i + 3]) / 4);
    for (int64_t i = 0; i < count; i++)
        picked[i] = fabsf(use[i + 1] - use[i]);
    gs_sorted_sample sorted;
    gs_sort_sample(picked, count, &sorted);
    profile->usual_switch = gs_quantile(&sorted, 0.75f);
    profile->large_switch = gs_quantile(&sorted, 0.9f);
}

static void describe_peaks(const gs_profiler *meter, const float *logs, gs_profile *profile) {
    float tails = 0, peaks = 0;
    for (int64_t i = 1; i + 1 < meter->count; i++)
        if (meter->use[i] > meter->mean && logs[i] > logs[i - 1] && logs[i] > logs[i + 1])
            tails += logs[i + 1] - logs[i - 1], peaks++;
    profile->peak_tail = gs_ratio(tails, peaks);
}

// Overwrites `logs` with their changes over one step, and then with their changes over two.
static void describe_log_changes(const gs_profiler *meter, float *logs, gs_profile *profile) {
    const int64_t count = meter->count - 1;
    profile->log_autocorrelation = gs_fit_line(logs, logs + 2, count - 1).correlation;
    float drift = 0;
    for (int64_t i = 0; i < count; i++) {
        logs[i] = logs[i + 1] - logs[i];
        drift +=
            meter->day.slot[meter->step[i]] == meter->day.slot[meter->step[i + 1]] ? logs[i] : 0;
    }
    profile->within_hour_drift = drift / (float)count;
    profile->move_memory = gs_fit_line(logs, logs + 1, count - 1).correlation;
    for (int64_t i = 0; i + 1 < count; i++)
        logs[i] += logs[i + 1];
    profile->double_move_skew = gs_array_moments(logs, count - 1).skew;
    for (int64_t i = 0; i + 1 < count; i++)
        logs[i] = fabsf(logs[i]);
    gs_sorted_sample sorted;
    gs_sort_sample(logs, count - 1, &sorted);
    profile->double_move_ratio = gs_ratio(gs_quantile(&sorted, 0.5f), 2 * profile->move_median);
}

void gs_profile_one_day(const gs_profiler *meter, gs_profile *profile) {
    if (meter->count < 3 || meter->mean == 0)
        return;
    describe_floors(meter, profile);
    describe_steadiness(meter, profile);
    float *logs = meter->scratch;
    for (int64_t i = 0; i < meter->count; i++)
        logs[i] = gs_log(meter->use[i] / meter->mean + 0.05f);
    describe_peaks(meter, logs, profile);
    describe_log_changes(meter, logs, profile);
}
