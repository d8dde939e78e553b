// A meter that is examined, such as a suspect at the top of the list, with all that is said of it.
#pragma once

#include "src/base/meter.h"
#include "src/evidence/reasons.h"

#define GS_CAUTION                                                                                 \
    "A suspect is a lead, not proof: an empty home, a faulty meter or new habits can look like "   \
    "theft. Only an inspection can tell."

// The list holds them in this order.
typedef enum { GS_CANDIDATE, GS_INSPECTED_LATELY, GS_SKIPPED_THIEF, GS_TOO_SPARSE } gs_standing;

// What the list knows of every meter. Days count from 1970.
typedef struct {
    int32_t inspection_day; // of the latest; 0 if there was none
    int32_t cause_day;
    int8_t outcome, label;
    uint8_t cause, standing;
    bool drawn_by_lot; // for a visit
} gs_background;

// A feature, and what it added to the meter's log-odds.
typedef struct {
    int32_t column;
    float value, contribution;
} gs_factor;

enum { GS_MOST_FACTORS = 8, GS_MOST_NOTES = 8 };

typedef struct {
    int64_t position; // in the list, from 0
    int64_t place;    // among the leads, from 0
    double probability;
    double recovery; // expected, less the cost of the visit; NaN without a tariff
    gs_background background;
    gs_evidence evidence;
    gs_reasons reasons;
    bool from_model; // or else the reasons come from the readings alone
    bool flagged;
    bool is_unsuspected; // it is examined only because it was named or drawn, and scores low
    gs_factor factors[GS_MOST_FACTORS]; // the largest first, for or against theft; the rest are 0
    char id[GS_ID_BYTES];
} gs_lead;

// Both fill `notes`, and return their number. A lead's include those of its background.
int gs_background_notes(gs_pool *pool, const gs_background *background,
                        const char *notes[GS_MOST_NOTES]);
int gs_lead_notes(gs_pool *pool, const gs_lead *lead, const gs_columns *history,
                  const char *notes[GS_MOST_NOTES]);
// Empty where there is no onset.
const char *gs_lead_onset(gs_pool *pool, const gs_lead *lead, const gs_columns *history);
// Both are null for a meter that was never inspected.
const char *gs_last_inspection_date(gs_pool *pool, const gs_background *background);
const char *gs_last_outcome(const gs_background *background);
