// Features of how one reading follows another: runs of zeros, gaps, and changes.
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/lanes.h"
#include "src/features/profile_internal.h"

// Most readings lie in no run of zeros, so stretches without a zero are passed over.
GS_VECTORISED static void describe_zero_runs(const gs_profiler *meter, gs_profile *profile) {
    enum { STRETCH = 64 };
    const int64_t count = meter->count;
    int32_t runs = 0, run = 0, longest = 0, leading = 0;
    for (int64_t first = 0; profile->zero_share > 0 && first < count; first += STRETCH) {
        const int64_t end = gs_min(first + STRETCH, count);
        const bool has_zero = gs_array_count_below(meter->use + first, end - first, 1e-30f) > 0;
        run = has_zero ? run : 0;
        for (int64_t i = first; has_zero && i < end; i++) {
            run = (run + 1) & -(meter->use[i] <= 0);
            runs += run == 1;
            longest = run > longest ? run : longest;
        }
    }
    while (leading < count && meter->use[leading] == 0)
        leading++;
    profile->zero_run_rate = gs_ratio(runs, count);
    profile->longest_zero_run = gs_ratio(longest, count);
    profile->leading_zeros = gs_ratio(leading, count);
    profile->trailing_zeros = gs_ratio(run, count);
}

GS_VECTORISED static void describe_gaps(const gs_profiler *meter, gs_profile *profile) {
    const int64_t steps = meter->period.steps, count = meter->count;
    const int32_t *step = meter->step;
    const float *use = meter->use;
    float after_gap[GS_ACCUMULATORS] = {0}, lengths[GS_ACCUMULATORS] = {0};
    int32_t counts[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(count - 1, const int32_t gap = step[i + 1] - step[i] - 1; counts[lane] += gap > 0;
                lengths[lane] = gs_higher((float)gap, lengths[lane]);
                after_gap[lane] += use[i + 1] * (float)(gap > 0));
    const int32_t gaps = gs_add_counts(counts);
    profile->leading_gap = gs_ratio(meter->first, steps);
    profile->trailing_gap = gs_ratio(steps - meter->end, steps);
    profile->inner_missing_share = 1 - gs_ratio(count, meter->end - meter->first);
    profile->gap_rate = gs_ratio(gaps, count);
    profile->longest_gap = gs_ratio(gs_highest_lane(lengths), steps);
    profile->after_gap_ratio = gs_ratio(gs_add_lanes(after_gap), (double)gaps * meter->mean);
}

void gs_profile_runs(const gs_profiler *meter, gs_profile *profile) {
    describe_zero_runs(meter, profile);
    describe_gaps(meter, profile);
}

// Returns exactly 0 for readings that differ only by the rounding of earlier sums or differences.
GS_INLINE float change_at(const float *use, int64_t i) {
    return gs_nearly_equal(use[i], use[i + 1]) ? 0 : use[i + 1] - use[i];
}

// Relative changes lie between -1 and 1, so neither the level nor a spike dominates them.
GS_VECTORISED static void measure_moves(const float *restrict use, int64_t count,
                                        float *restrict changes, float *restrict signed_moves,
                                        float *restrict moves, gs_profile *profile) {
    float kwh[GS_ACCUMULATORS] = {0}, shares[GS_ACCUMULATORS] = {0};
    GS_IN_LANES(count, changes[i] = change_at(use, i);
                signed_moves[i] = changes[i] / (use[i + 1] + use[i] + 1e-20f);
                moves[i] = fabsf(signed_moves[i]); kwh[lane] += fabsf(changes[i]);
                shares[lane] += moves[i]);
    profile->mean_move = gs_add_lanes(kwh) / (float)count;
    profile->roughness = gs_add_lanes(shares) / (float)count;
}

GS_VECTORISED static void describe_directions(const gs_profiler *meter, const float *change,
                                              gs_profile *profile) {
    const int64_t count = meter->count - 1;
    const float *use = meter->use;
    float least, most;
    int32_t rises = 0, drops = 0, repeats = 0, turns = 0;
    for (int64_t i = 0; i < count; i++) {
        rises += change[i] > 0;
        drops += change[i] < 0;
        repeats += (change[i] == 0) & (use[i] > 0);
    }
    for (int64_t i = 1; i < count; i++)
        turns += change[i] * change[i - 1] < 0;
    profile->rise_share = gs_ratio(rises, rises + drops);
    profile->repeat_share = gs_ratio(repeats, count);
    profile->turn_share = gs_ratio(turns, count - 1);
    gs_array_range(change, count, &least, &most);
    profile->largest_rise = gs_ratio(most, meter->mean);
    profile->largest_drop = gs_ratio(-least, meter->mean);
}

static void describe_sizes(const gs_profiler *meter, gs_profile *profile) {
    const int64_t count = meter->count - 1;
    const gs_moments moments = gs_array_moments(meter->signed_moves, count);
    profile->move_skew = moments.skew;
    profile->move_kurtosis = moments.kurtosis;
    gs_sorted_sample sorted;
    gs_sort_sample(meter->moves, count, &sorted);
    profile->move_p10 = gs_quantile(&sorted, 0.1f);
    profile->move_p25 = gs_quantile(&sorted, 0.25f);
    profile->move_median = gs_quantile(&sorted, 0.5f);
    profile->move_p75 = gs_quantile(&sorted, 0.75f);
    profile->move_p90 = gs_quantile(&sorted, 0.9f);
}

void gs_profile_moves(const gs_profiler *meter, gs_profile *profile) {
    if (meter->count < 2)
        return;
    float *changes = meter->scratch;
    measure_moves(meter->use, meter->count - 1, changes, meter->signed_moves, meter->moves,
                  profile);
    describe_directions(meter, changes, profile);
    describe_sizes(meter, profile);
}
