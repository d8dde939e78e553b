// The six attacks on a meter's readings. Each works on one cycle at a time: a day of readings, or
// in a series of days or longer steps, seven steps.
#pragma once

#include "src/base/columns.h"
#include "src/base/meter.h"

enum {
    GS_SCALE_ALL = 1, // one factor for every reading
    GS_SCALE_EACH,    // a factor for each
    GS_CUT_SPAN,      // zero for more than a quarter of the cycle
    GS_SCALE_MEAN,    // the cycle's mean, times a factor for each reading
    GS_REPORT_MEAN,   // the cycle's mean
    GS_REVERSE,       // the cycle backwards
};

typedef struct {
    int kind;
    int64_t onset, cycle; // in steps
    double least_factor, most_factor;
    bool keep_span;    // GS_CUT_SPAN zeroes what lies outside its span instead
    double resolution; // kWh; changed readings are multiples of it. 0 for no rounding
    uint64_t stream;   // of this meter's draws
} gs_attack;

int64_t gs_attack_cycle(const gs_columns *period);

// In place; gaps stay where they are. If any reading changes, the meter becomes a thief and gets
// the attack, the onset and the kWh taken.
void gs_attack_apply(const gs_attack *attack, float *readings, int64_t steps, gs_meter *meter);
