// One transformer area: what it was supplied and what its meters read, and what its balance shows.
#pragma once

#include "src/base/columns.h"

#include <math.h>
#include <stdbool.h>

// Energy is in kWh, and NaN where it is missing.
typedef struct {
    uint64_t key; // keys the random draws
    gs_columns calendar;
    const float *supply;
    // A row for each meter, and then one for each guest: a meter of another area's records that
    // may hang on this transformer. Rows may be longer than the calendar.
    const float **readings;
    int64_t meters, guests;
    const float *guest_log_odds; // that each guest belongs here, before this area is looked at
} gs_area;

// How a meter hides energy.
typedef enum {
    GS_HIDES_NOTHING,
    GS_HIDES_FIXED_SHARE,
    GS_HIDES_VARYING_SHARE,
    GS_HIDES_ABOVE_CAP,
    GS_HIDES_PART_TIME,
    GS_HIDES_EVERYTHING,
    GS_HIDINGS
} gs_hiding;

// Of the meters that their area's balance would rather be without, about this share cannot be
// placed in another area. Until one is placed, its odds of being filed wrongly are that much lower.
#define GS_UNPLACED_SHARE 0.1

// What the balance says of one meter. Amounts are those that hold if it does steal.
typedef struct {
    float log_odds;          // that it steals
    float lasting_log_odds;  // that it still does at the end of the period
    float misfiled_log_odds; // that it hangs on another transformer; of a guest, on this one
    float read_kwh, hidden_kwh;
    float hidden_share, hidden_kwh_a_day; // while the theft lasts
    int32_t onset, end; // the theft's first step and the one after its last; -1 beyond the data
    // The meter's clearest fall, whether or not the area's loss rose with it. It is the onset, if
    // there is one.
    int32_t fall;
    float fall_kwh_a_day, loss_rise_kwh_a_day;
    int32_t hiding; // a gs_hiding
} gs_meter_finding;

// That of a meter of which nothing can be said.
static inline gs_meter_finding gs_no_finding(void) {
    return (gs_meter_finding){.log_odds = NAN,
                              .lasting_log_odds = NAN,
                              .misfiled_log_odds = NAN,
                              .read_kwh = NAN,
                              .hidden_kwh = NAN,
                              .hidden_share = NAN,
                              .hidden_kwh_a_day = NAN,
                              .onset = -1,
                              .end = -1,
                              .fall = -1,
                              .fall_kwh_a_day = NAN,
                              .loss_rise_kwh_a_day = NAN};
}

typedef enum {
    GS_SUPPLY_SOUND,
    GS_SUPPLY_ABSENT,    // no step has both a supply and a reading
    GS_SUPPLY_TOO_LOW,   // the meters read more than it
    GS_SUPPLY_TOO_HIGH,  // a multiple of the meters' sum, as from a wrong transformer ratio
    GS_SUPPLY_UNRELATED, // stuck, or of another transformer
    GS_SUPPLY_SHIFTED,   // its clock is a step off
} gs_supply_state;

// Sums are over the steps that have a supply.
typedef struct {
    double supplied_kwh, metered_kwh;
    double estimated_kwh; // the part of `metered_kwh` that stands in for gaps
    double technical_kwh;
    double steady_kwh;   // the part of `technical_kwh` that does not follow the load
    double misfiled_kwh; // read here under other areas' records, less the reverse
    double unexplained_kwh, uncertainty_kwh; // the second is a standard deviation
    double suspects_kwh;     // the part of `unexplained_kwh` that meters are expected to hide
    double hook_probability; // that there is a load with no meter
    double days;
    double change_kwh_a_day;
    int32_t change; // the step from which the unexplained loss differs; -1 if there is none
    int32_t supply; // a gs_supply_state
} gs_area_finding;

static inline double gs_loss_rate(const gs_area_finding *area) {
    return area->supplied_kwh > 0 ? 1 - area->metered_kwh / area->supplied_kwh : NAN;
}

static inline double gs_probability_of(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}

static inline bool gs_is_misfiled(const gs_meter_finding *meter) {
    return meter->misfiled_log_odds > 0;
}
