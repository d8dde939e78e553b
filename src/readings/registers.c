#include "readings/registers.h"

#include <math.h>
#include <stdbool.h>

// A double tells all decimals of 15 digits apart, so scaling and rounding recovers their digits.
static double decimal_difference(double before, double after) {
    const double larger = fmax(fabs(before), fabs(after));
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

static double mean_rise(const double *registers, int64_t count) {
    double sum = 0;
    int64_t rises = 0;
    for (int64_t t = 1; t < count; t++)
        if (registers[t] > registers[t - 1] && registers[t - 1] > 0) {
            sum += registers[t] - registers[t - 1];
            rises++;
        }
    return rises ? sum / (double)rises : INFINITY;
}

void gs_difference_registers(double *registers, int64_t count) {
    const double most_use = 5 * mean_rise(registers, count);
    double fell_from = NAN;
    for (int64_t t = 0; t + 1 < count; t++) {
        const double before = registers[t], after = registers[t + 1];
        const double use = gs_register_use(before, after, most_use);
        // A register that fell and then leaps back was misread, and the leap is no use either.
        const bool leaps_back = after >= fell_from && (before == 0 || use > most_use);
        if (after >= fell_from)
            fell_from = NAN;
        if (after < before && isnan(use))
            fell_from = before;
        registers[t] = leaps_back ? NAN : use;
    }
}
