// Where a meter's readings start and stop, and what is needed to join them to those of other
// periods: the register there, or the part of a step or a bill that is cut off.
#pragma once

typedef enum {
    GS_STEPPED_REGISTER, // the next one is due a step later
    GS_BILLED_REGISTER,  // the use until the next one is spread, whenever that comes
    GS_MONTHLY_REGISTER, // among daily meters: that use goes to the day of the next one
    GS_END_OF_USE,       // no register
    GS_END_OF_BILLS,     // no register, and the next bill starts or ends here
} gs_end_kind;

// All doubles, so that it is stored as a row of numbers. `step` is 0 if there is no such end.
typedef struct {
    double value; // the register as written; or the kWh of a bill that lacks its other date, or NaN
    double kwh;   // of one unit of the register
    double time;  // at which the readings start or stop
    double step;  // the seconds from then until the meter's next register is due
    // The most that it rises in a step through a rollover, and at all; 0 if unknown.
    double usual_rise, utmost_rise;
    double doubtful; // 1 if the step beside it was a jump
    // If its time lies within a step: what is known of that step.
    double open_kwh, open_seconds;
    double kind; // a gs_end_kind
    // Only if the meter has one reading: its time, should other periods show that it is a bill.
    double billed_time;
} gs_end_register;

typedef struct {
    gs_end_register first, last;
} gs_register_ends;

enum { GS_REGISTER_NUMBERS = sizeof(gs_register_ends) / sizeof(double) };
