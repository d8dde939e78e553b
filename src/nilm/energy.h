// The energy of a span of time, by appliance.
#pragma once

#include "src/nilm/appliances.h"

#include <math.h>

typedef struct {
    double hours; // with readings
    double mains_kwh, kwh[GS_MOST_APPLIANCES];
} gs_energy;

typedef struct {
    int64_t midnight;
    gs_energy energy;
} gs_energy_day;

// What none of the appliances explains.
static inline double gs_other_kwh(const gs_energy *energy) {
    double rest = energy->mains_kwh;
    for (int a = 0; a < GS_MOST_APPLIANCES; a++)
        rest -= energy->kwh[a];
    return fmax(rest, 0);
}
