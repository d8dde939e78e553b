// A meter's first and last register, with which its use can be joined to that of other periods.
#pragma once

// All doubles, so that it is stored as a row of numbers. `step` is 0 if there is no such register.
typedef struct {
    double value; // as written
    double kwh;   // of one unit of it
    double time;  // at which it closes a step
    double step;  // the seconds from then until the meter's next register is due
    // The most that it rises in a step through a rollover, and at all; 0 if unknown.
    double usual_rise, utmost_rise;
    double doubtful; // 1 if the step beside it was a jump
    // Where steps were summed and its time lies within one: what is known of that step.
    double open_kwh, open_seconds;
} gs_end_register;

typedef struct {
    gs_end_register first, last;
} gs_register_ends;

enum { GS_REGISTER_NUMBERS = sizeof(gs_register_ends) / sizeof(double) };
