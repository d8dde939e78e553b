// Features of how one reading follows another: runs of zeros, gaps, and changes.
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/profile_internal.h"

static void describe_zero_runs(const gs_profiler *meter, gs_profile *profile) {
    const int64_t count = meter->count;
    int32_t runs = 0, run = 0, longest = 0, leading = 0;
    for (int64_t i = 0; profile->zero_share > 0 && i < count; i++) {
        run = (run + 1) * (meter->use[i] <= 0);
        runs += run == 1;
        longest = run > longest ? run : longest;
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
    float *after_gap = meter->scratch;
    int32_t gaps = 0, longest = 0;
    for (int64_t i = 1; i < count; i++) {
        const int32_t gap = step[i] - step[i - 1] - 1;
        gaps += gap > 0;
        longest = gap > longest ? gap : longest;
        after_gap[i] = use[i] * (float)(gap > 0);
    }
    profile->leading_gap = gs_ratio(meter->first, steps);
    profile->trailing_gap = gs_ratio(steps - meter->end, steps);
    profile->inner_missing_share = 1 - gs_ratio(count, meter->end - meter->first);
    profile->gap_rate = gs_ratio(gaps, count);
    profile->longest_gap = gs_ratio(longest, steps);
    profile->after_gap_ratio =
        gs_ratio(gs_array_sum(after_gap + 1, count - 1), (double)gaps * meter->mean);
}

void gs_profile_runs(const gs_profiler *meter, gs_profile *profile) {
    describe_zero_runs(meter, profile);
    describe_gaps(meter, profile);
}

// Returns exactly 0 for readings that differ only by the rounding of earlier sums or differences.
GS_INLINE float change_at(const float *use, int64_t i) {
    return gs_nearly_equal(use[i], use[i + 1]) ? 0 : use[i + 1] - use[i];
}

GS_VECTORISED static void describe_directions(const gs_profiler *meter, gs_profile *profile) {
    const int64_t count = meter->count - 1;
    const float *use = meter->use;
    float *change = meter->scratch, least, most;
    int32_t rises = 0, drops = 0, repeats = 0, turns = 0;
    for (int64_t i = 0; i < count; i++)
        change[i] = change_at(use, i);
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
    for (int64_t i = 0; i < count; i++)
        change[i] = fabsf(change[i]);
    profile->mean_move = gs_mean_between(change, 0, count);
}

// Relative changes lie between -1 and 1, so neither the level nor a spike dominates them.
GS_VECTORISED static void describe_sizes(const gs_profiler *meter, gs_profile *profile) {
    const int64_t count = meter->count - 1;
    const float *use = meter->use;
    float *moves = meter->moves, *signed_moves = meter->signed_moves;
    for (int64_t i = 0; i < count; i++)
        signed_moves[i] = change_at(use, i) / (use[i + 1] + use[i] + 1e-20f);
    const gs_moments moments = gs_array_moments(signed_moves, count);
    profile->move_skew = moments.skew;
    profile->move_kurtosis = moments.kurtosis;
    for (int64_t i = 0; i < count; i++)
        moves[i] = fabsf(signed_moves[i]);
    profile->roughness = gs_mean_between(moves, 0, count);
    gs_sorted_sample sorted;
    gs_sort_sample(moves, count, &sorted);
    profile->move_p10 = gs_quantile(&sorted, 0.1f);
    profile->move_p25 = gs_quantile(&sorted, 0.25f);
    profile->move_median = gs_quantile(&sorted, 0.5f);
    profile->move_p75 = gs_quantile(&sorted, 0.75f);
    profile->move_p90 = gs_quantile(&sorted, 0.9f);
}

void gs_profile_moves(const gs_profiler *meter, gs_profile *profile) {
    if (meter->count < 2)
        return;
    describe_directions(meter, profile);
    describe_sizes(meter, profile);
}
