#include "src/tree/bins.h"

#include "src/base/numeric.h"

#include <float.h>
#include <math.h>

enum { DIGIT_BITS = 11, DIGITS = 3, DIGIT_VALUES = 1 << DIGIT_BITS };

static uint32_t digit_of(uint32_t key, int digit) {
    return key >> digit * DIGIT_BITS & (DIGIT_VALUES - 1);
}

// Returns whichever of the two buffers holds the result.
static const uint32_t *radix_sort(uint32_t *keys, uint32_t *spare, int64_t count) {
    uint32_t next[DIGITS][DIGIT_VALUES + 1] = {{0}};
    for (int64_t i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            next[digit][digit_of(keys[i], digit) + 1]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int value = 1; value < DIGIT_VALUES; value++)
            next[digit][value] += next[digit][value - 1];
        for (int64_t i = 0; i < count; i++)
            spare[next[digit][digit_of(keys[i], digit)]++] = keys[i];
        uint32_t *const sorted = spare;
        spare = keys;
        keys = sorted;
    }
    return keys;
}

// Fills `start` with the index at which each run of equal keys starts, followed by `count`. Returns
// the number of runs.
static int64_t find_runs(const uint32_t *sorted, int64_t count, uint32_t *start) {
    int64_t runs = 0;
    for (int64_t i = 0; i < count; i++) {
        start[runs] = (uint32_t)i;
        runs += i == 0 || sorted[i] != sorted[i - 1];
    }
    start[runs] = (uint32_t)count;
    return runs;
}

// The midpoint, or `low` if rounding would put the midpoint outside [low, high).
static float edge_between(float low, float high) {
    const float middle = low / 2 + high / 2;
    return fmaxf(middle >= low && middle < high ? middle : low, -FLT_MAX);
}

// Places the bin edges in one pass over the distinct values. A value is frequent if it alone would
// fill an average bin, and then it gets a bin of its own. The rare values share the remaining bins:
// a bin is closed once it holds its share of the rare values that are left, or a frequent value
// comes next, or there are enough bins for every remaining value to have one.
static void cut_runs(const uint32_t *sorted, const uint32_t *start, int64_t runs, int most_bins,
                     gs_feature_bins *bins) {
    const int64_t frequent = gs_ceil_div(start[runs], most_bins);
    int64_t rare_left = start[runs], rare_bins = most_bins, held = 0;
    for (int64_t run = 0; run < runs; run++)
        if (start[run + 1] - start[run] >= frequent) {
            rare_left -= start[run + 1] - start[run];
            rare_bins--;
        }
    for (int64_t run = 0; run + 1 < runs && bins->last_bin < most_bins; run++) {
        const uint32_t end = start[run + 1];
        if (end - start[run] < frequent) {
            held += end - start[run];
            const bool bins_to_spare = runs - run <= most_bins - bins->last_bin + 1;
            if (held * rare_bins < rare_left && start[run + 2] - end < frequent && !bins_to_spare)
                continue;
            rare_left -= held;
            rare_bins--;
            held = 0;
        }
        bins->upper[bins->last_bin++] =
            edge_between(gs_order_float(sorted[end - 1]), gs_order_float(sorted[end]));
    }
}

gs_feature_bins gs_one_bin(void) {
    gs_feature_bins bins = {.upper = {-INFINITY}, .last_bin = 1};
    for (int bin = 1; bin < GS_BIN_SLOTS; bin++)
        bins.upper[bin] = INFINITY;
    return bins;
}

gs_feature_bins gs_choose_bins(const float *sample, int64_t count, int64_t stride, int most_bins) {
    GS_SCRATCH(scratch);
    uint32_t *keys = GS_NEW(scratch, uint32_t, 2 * count + 1), *spare = keys + count + 1;
    int64_t present = 0;
    for (int64_t i = 0; i < count; i++) {
        keys[present] = gs_float_order(sample[i * stride]);
        present += !isnan(sample[i * stride]);
    }
    _Static_assert(DIGITS % 2 == 1, "the sort ends in the spare buffer, which frees the keys");
    const uint32_t *sorted = radix_sort(keys, spare, present);
    gs_feature_bins bins = gs_one_bin();
    cut_runs(sorted, keys, find_runs(sorted, present, keys), most_bins, &bins);
    bins.constant = bins.last_bin == 1 && (present == 0 || present == count);
    return bins;
}
