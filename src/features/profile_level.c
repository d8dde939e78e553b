// Features of the readings' values, whatever their order.
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/profile_internal.h"

// A reading counts as at most this many times the meter's 95th percentile.
enum { CAP = 10 };

static void describe_quantiles(const gs_sorted_sample *sorted, gs_profile *profile) {
    profile->p10 = gs_quantile(sorted, 0.1f);
    profile->p25 = gs_quantile(sorted, 0.25f);
    profile->median = gs_quantile(sorted, 0.5f);
    profile->p75 = gs_quantile(sorted, 0.75f);
    profile->p90 = gs_quantile(sorted, 0.9f);
}

// Adding and subtracting 2^23 rounds a float to a whole number, in a form that vectorises.
GS_INLINE bool is_whole(float value) {
    return gs_nearly_equal(value, (value + 0x1p23f) - 0x1p23f);
}

GS_INLINE int longest_infinite_run(const float *values, int count) {
    uint64_t low = 0, high = 0; // a bit for each value
    for (int64_t i = 0; i < gs_min(count, 64); i++)
        low |= (uint64_t)(values[i] == INFINITY) << i;
    for (int64_t i = 64; i < count; i++)
        high |= (uint64_t)(values[i] == INFINITY) << (i - 64);
    int longest = 0;
    // Each turn shortens every run by one.
    for (; low | high; longest++)
        low &= low >> 1 | high << 63, high &= high >> 1;
    return longest;
}

GS_VECTORISED static void describe_granularity(const gs_sorted_sample *sorted,
                                               gs_profile *profile) {
    const int zeros = (int)gs_array_count_below(sorted->values, sorted->count, 1e-30f);
    const int count = sorted->count - zeros;
    const float *values = sorted->values + zeros;
    int whole = 0, tenths = 0, hundredths = 0;
    for (int i = 0; i < count; i++) {
        whole += is_whole(values[i]);
        tenths += is_whole(values[i] * 10);
        hundredths += is_whole(values[i] * 100);
    }
    profile->whole_share = gs_ratio(whole, count);
    profile->tenths_share = gs_ratio(tenths, count);
    profile->hundredths_share = gs_ratio(hundredths, count);
    profile->least_positive = count ? values[0] : NAN;

    // Each value's rise from the one before, or infinity where they are the same.
    float rises[GS_SAMPLE_SIZE], finest, largest;
    const int pairs = count ? count - 1 : 0;
    for (int i = 0; i < pairs; i++) {
        const float rise = values[i + 1] - values[i];
        rises[i] = gs_nearly_equal(values[i + 1], values[i]) ? INFINITY : rise;
    }
    gs_array_range(rises, pairs, &finest, &largest);
    const int distinct =
        (zeros > 0) + (count > 0) + (int)gs_array_count_below(rises, pairs, INFINITY);
    const int longest = count ? 1 + longest_infinite_run(rises, pairs) : 0;
    profile->distinct_share = gs_ratio(distinct, sorted->count);
    profile->commonest_share = gs_ratio(longest, sorted->count);
    // Rounded, since the float error in a difference would give away the readings' last bits.
    profile->finest_difference = finest < INFINITY ? rintf(finest * 1e4f) / 1e4f : NAN;
}

GS_VECTORISED static void clamp_all(float *values, int64_t count, float least, float most) {
    for (int64_t i = 0; i < count; i++) {
        const float value = values[i] > least ? values[i] : least;
        values[i] = value < most ? value : most;
    }
}

static void describe_spread(const gs_moments *moments, gs_profile *profile) {
    const float mean = profile->mean = moments->mean;
    profile->deviation = moments->deviation;
    profile->variation = gs_ratio(moments->deviation, mean);
    profile->skew = moments->skew;
    profile->kurtosis = moments->kurtosis;
    profile->quartile_spread = gs_ratio(profile->p75 - profile->p25, mean);
    profile->floor_ratio = gs_ratio(fmaxf(profile->minimum, 0), profile->p25);
    profile->base_ratio = gs_ratio(profile->p10, mean);
    profile->median_ratio = gs_ratio(profile->median, mean);
    profile->peak_ratio = gs_ratio(profile->maximum, mean);
}

// Returns the number of negative readings.
GS_VECTORISED static int32_t zero_the_negligible(float *use, int64_t count) {
    int32_t negative = 0;
    for (int64_t i = 0; i < count; i++) {
        negative += use[i] < 0;
        use[i] = use[i] < 1e-9f ? 0 : gs_bounded(use[i]);
    }
    return negative;
}

void gs_profile_level(gs_profiler *meter, gs_profile *profile) {
    float *use = meter->use, least, most;
    const int64_t count = meter->count;
    gs_array_range(use, count, &least, &most);
    profile->minimum = gs_bounded(least);
    profile->maximum = gs_bounded(most);
    profile->negative_share = gs_ratio(zero_the_negligible(use, count), count);

    gs_sorted_sample sorted;
    gs_sort_sample(use, count, &sorted);
    describe_quantiles(&sorted, profile);
    describe_granularity(&sorted, profile);
    const float high = sorted.values[(sorted.count - 1) * 95 / 100];
    if (high > 0 && most > CAP * high)
        clamp_all(use, count, 0, CAP * high);

    const gs_moments moments = gs_array_moments(use, count);
    const int64_t zeros = least >= 1e-9f ? 0 : gs_array_count_below(use, count, 1e-30f);
    meter->mean = moments.mean;
    describe_spread(&moments, profile);
    profile->zero_share = gs_ratio(zeros, count);
    profile->mean_positive = gs_ratio((double)moments.mean * (double)count, count - zeros);
    profile->low_share = gs_ratio(gs_array_count_below(use, count, moments.mean / 4), count);
}
