#include "src/readings/registers.h"

#include "src/base/simd.h"
#include "src/readings/error_codes.h"

#include <math.h>

// A double tells all decimals of 15 digits apart, so scaling and rounding recovers their digits.
static double decimal_difference(double before, double after) {
    const double larger = fabs(before) > fabs(after) ? fabs(before) : fabs(after);
    double scale = 1e15;
    while (scale > 1 && larger * scale >= 1e15)
        scale /= 10;
    return (rint(after * scale) - rint(before * scale)) / scale;
}

double gs_register_use(double before, double after, double most_use) {
    if (!(after < before))
        return decimal_difference(before, after);
    double dial = 1000;
    while (dial <= before)
        dial *= 10;
    const double use = decimal_difference(before, after + dial);
    return after >= 0 && use <= fmin(most_use, dial / 10) ? use : NAN;
}

// The same, with the repairs counted. Without any, a fall is negative use.
static double repaired_use(double before, double after, double most_use, gs_repairs *repairs) {
    const double use = gs_register_use(before, after, most_use);
    if (!(after < before))
        return use;
    if (!isnan(use) && gs_may_repair(repairs, GS_ROLLOVERS)) {
        repairs->count[GS_ROLLOVERS]++;
        return use;
    }
    if (!gs_may_repair(repairs, GS_REGISTER_JUMPS))
        return decimal_difference(before, after);
    repairs->count[GS_REGISTER_JUMPS]++;
    return NAN;
}

double gs_use_beside_registers(double use, double before, double after, double multiplier,
                               gs_repairs *repairs) {
    // One row shows nothing of the meter's usual use, so only a small one passes for a rollover.
    if (isnan(use) || (after < before && use < 0))
        return repaired_use(before, after, before / 100, repairs);
    const double rise = after - before;
    return multiplier == 1 || fabs(use - rise) < fabs(use - rise * multiplier) ? use
                                                                               : use / multiplier;
}

// Finds how much the register may rise in a step. Its largest rise is left out of the estimate,
// since that may be the faulty one.
static gs_rise_limits limits_of(const double *registers, int64_t count, double kwh) {
    enum { TIMES_THE_MEAN = 5, TIMES_THE_NEXT = 500, LEAST_LEAP_KWH = 1000, LEAST_RISES = 5 };
    double sum = 0, largest = 0, next = 0;
    int64_t rises = 0;
    for (int64_t t = 1; t < count; t++)
        if (registers[t] > registers[t - 1] && registers[t - 1] > 0) {
            const double rise = registers[t] - registers[t - 1];
            const double lesser = rise < largest ? rise : largest;
            sum += lesser;
            next = lesser > next ? lesser : next;
            largest = rise > largest ? rise : largest;
            rises++;
        }
    const double mean = rises > 1 ? sum / (double)(rises - 1) : rises ? largest : INFINITY;
    return (gs_rise_limits){TIMES_THE_MEAN * mean,
                            rises > LEAST_RISES ? fmax(TIMES_THE_NEXT * next, LEAST_LEAP_KWH / kwh)
                                                : INFINITY};
}

// Returns the largest increase between two valid readings, or 1 if that is larger.
static double largest_sound_rise(const double *registers, int64_t count) {
    double largest = 1;
    for (int64_t t = 1; t < count; t++)
        if (registers[t] - registers[t - 1] > largest && !gs_is_error_code(registers[t]) &&
            !gs_is_error_code(registers[t - 1]))
            largest = registers[t] - registers[t - 1];
    return largest;
}

// Whether the register rose to the run from `first` to `end` at no more than this pace or, if the
// run comes first, rose from it.
static bool fits_neighbours(const double *registers, int64_t count, int64_t first, int64_t end,
                            double most_a_step) {
    int64_t from = first - 1, to = first;
    while (from >= 0 && isnan(registers[from]))
        from--;
    if (from < 0)
        for (from = end - 1, to = end; to < count && isnan(registers[to]);)
            to++;
    const double rise = to < count ? registers[to] - registers[from] : NAN;
    return registers[first] > 0 && rise >= 0 && rise <= most_a_step * (double)(to - from);
}

// A register stuck at a code such as 999999 counts as missing, unless normal use took it there:
// 9990, 9999, 9999 is a meter that stopped, and 510, 9999, 9999 is one that failed. A single code
// is left to the test for misreadings.
static int64_t drop_runs_of_error_codes(double *registers, int64_t count) {
    enum { TIMES_ANY_OTHER = 10 };
    double most_a_step = 0;
    int64_t dropped = 0;
    for (int64_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && registers[end] == registers[first];)
            end++;
        if (end - first == 1 || !gs_is_error_code(registers[first]))
            continue;
        if (most_a_step == 0)
            most_a_step = TIMES_ANY_OTHER * largest_sound_rise(registers, count);
        if (fits_neighbours(registers, count, first, end, most_a_step))
            continue;
        dropped += end - first;
        while (first < end)
            registers[first++] = NAN;
    }
    return dropped;
}

// The latest fall that no rollover explains.
typedef struct {
    int64_t step;
    double from; // NaN once the register is that high again
    double last; // the latest register since
} fall;

// A register that falls and later leaps back was misread. If it lands about where normal use would
// have taken it, it was misread all the while, as in 8396, 0.005, 0.005, 8398, and the `uses` since
// the fall are made missing. Returns whether step `t` is such a leap.
static bool leaps_back(fall *fell, double *uses, int64_t t, double before, double after,
                       double usual, gs_repairs *repairs) {
    const double from = fell->from, last = fell->last;
    fell->last = isnan(after) ? last : after;
    if (!(after >= from))
        return false;
    fell->from = NAN;
    const bool from_nothing = last <= from / 100;
    const bool misread_throughout =
        (from_nothing || (after - before > usual && 2 * (after - before) > from)) &&
        after - from <= usual * (double)(t + 1 - fell->step) && !gs_is_error_code(after);
    for (int64_t since = fell->step; misread_throughout && since < t; since++) {
        repairs->count[GS_REGISTER_JUMPS] += !isnan(uses[since]);
        uses[since] = NAN;
    }
    return from_nothing || after - before > usual;
}

gs_rise_limits gs_difference_registers(double *registers, int64_t count, double kwh,
                                       gs_repairs *repairs) {
    if (gs_may_repair(repairs, GS_ERROR_CODES))
        repairs->count[GS_ERROR_CODES] += drop_runs_of_error_codes(registers, count);
    const gs_rise_limits most = limits_of(registers, count, kwh);
    fall fell = {.from = NAN};
    for (int64_t t = 0; t + 1 < count; t++) {
        const double before = registers[t], after = registers[t + 1];
        const double use = registers[t] = repaired_use(before, after, most.usual, repairs);
        if (!gs_may_repair(repairs, GS_REGISTER_JUMPS))
            continue;
        // One that leaps and falls back was misread too.
        const bool falls_back = t + 2 < count && use > most.usual && registers[t + 2] >= before &&
                                registers[t + 2] < after;
        if (leaps_back(&fell, registers, t, before, after, most.usual, repairs) || falls_back ||
            use > most.utmost) {
            repairs->count[GS_REGISTER_JUMPS] += !isnan(use);
            registers[t] = NAN;
        }
        if (after < before && isnan(use))
            fell = (fall){.step = t, .from = before, .last = after};
    }
    return most;
}

double gs_use_within_limits(double before, double after, gs_rise_limits most, gs_repairs *repairs) {
    const double use = repaired_use(before, after, most.usual, repairs);
    if (!(use > most.utmost) || !gs_may_repair(repairs, GS_REGISTER_JUMPS))
        return use;
    repairs->count[GS_REGISTER_JUMPS]++;
    return NAN;
}

GS_VECTORISED bool gs_registers_look_like_use(const double *registers, int64_t count) {
    enum { LEAST_FALLS = 4 };
    int64_t rises = 0, falls = 0;
    for (int64_t t = 1; t < count; t++) {
        rises += registers[t] > registers[t - 1];
        falls += registers[t] < registers[t - 1];
    }
    return falls >= LEAST_FALLS && 2 * falls > rises;
}

GS_VECTORISED static int32_t count_adjacent_falls(const float *readings, int64_t steps) {
    int32_t falls = 0;
    for (int64_t t = 1; t < steps; t++)
        falls += readings[t] < readings[t - 1];
    return falls;
}

gs_trend gs_trend_of(const float *readings, int64_t steps, int64_t least_changes) {
    enum { RISES_A_FALL = 20 };
    // A short cut: with so many falls, those across gaps cannot change the outcome.
    if (count_adjacent_falls(readings, steps) >= steps / RISES_A_FALL + least_changes)
        return GS_RISES_AND_FALLS;
    int64_t rises = 0, falls = 0;
    float before = NAN;
    for (int64_t t = 0; t < steps; t++) {
        rises += readings[t] > before;
        falls += readings[t] < before;
        before = isnan(readings[t]) ? before : readings[t];
    }
    if (rises + falls < least_changes)
        return GS_HARDLY_CHANGES;
    return rises > RISES_A_FALL * falls ? GS_ONLY_RISES : GS_RISES_AND_FALLS;
}
