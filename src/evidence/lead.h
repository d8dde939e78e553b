// A suspect at the top of the list, with all that is said of it.
#pragma once

#include "src/base/meter.h"
#include "src/evidence/reasons.h"

#define GS_CAUTION                                                                                 \
    "A suspect is a lead, not proof: an empty home, a faulty meter or new habits can look like "   \
    "theft. Only an inspection can tell."

typedef struct {
    int64_t position; // in the list, from 0
    double probability;
    double recovery; // expected, less the cost of the visit; NaN without a tariff
    gs_evidence evidence;
    gs_reasons reasons;
    bool from_model; // or else the reasons come from the readings alone
    bool known_thief;
    char id[GS_ID_BYTES];
} gs_lead;

enum { GS_MOST_NOTES = 4 };

// Fills `notes`, and returns their number.
int gs_lead_notes(gs_pool *pool, const gs_lead *lead, const gs_columns *history,
                  const char *notes[GS_MOST_NOTES]);
// Empty where there is no onset.
const char *gs_lead_onset(gs_pool *pool, const gs_lead *lead, const gs_columns *history);
