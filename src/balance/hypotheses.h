// The ways in which an area's loss might be explained. Each is a column of the regression, with a
// prior on its coefficient and prior odds.
#pragma once

#include "src/balance/priors.h"
#include "src/balance/regression.h"

typedef struct {
    // A row of the books, or one of the owners below. At most one of an owner's hypotheses is true.
    int32_t owner;
    gs_cause cause;
    int grade;
    gs_hiding hiding;
    int32_t onset, end; // -1 beyond the data

    int32_t column;
    float kwh;             // the column's sum over the counted steps
    float mean, deviation; // of the coefficient
    float weight;          // its share of the odds of its cause and grade
    float log_odds;
    float size;           // the column's root mean square
    float noise_log_odds; // what the size of the area's noise says of it; see excess_noise.h
} gs_hypothesis;

static inline bool gs_is_theft(const gs_hypothesis *hypothesis) {
    return hypothesis->cause < GS_CAUSE_MISFILED;
}

// Owners that are no meters. Their numbers follow the rows'.
enum { GS_OWNER_HOOK, GS_OWNER_STEADY_LOAD, GS_OWNER_GAIN, GS_OWNER_CLOCK, GS_OTHER_OWNERS };

typedef struct {
    const gs_books *books;
    const gs_priors *priors;
    gs_regression *fit;
    gs_hypothesis *items;
    int64_t count, capacity;
    float noise_ratio;  // the noise's size over what is usual
    float inflation[2]; // of the evidence on those without a date, and with one; see selection.h
    int32_t passed_over[GS_CAUSES][GS_GRADES]; // meters for which a search found nothing
} gs_hypotheses;

// A draft that holds for the whole period.
gs_hypothesis gs_hypothesis_draft(int64_t owner, gs_cause cause, int grade, gs_hiding hiding);
// Gives the draft a new column, of which only the steps from its onset to its end count. The others
// are set to zero.
void gs_hypothesis_set_column(gs_hypotheses *all, gs_hypothesis *draft, float *values);
// Adds the draft with one prior on its coefficient. Several together make a mixture.
void gs_hypotheses_add(gs_hypotheses *all, const gs_hypothesis *draft, float mean, float deviation,
                       float weight);
void gs_hypothesis_set_grade(const gs_hypotheses *all, gs_hypothesis *item, int grade);
// Adds a draft with a mixture that spans a quarter to several times `usual`.
void gs_hypotheses_add_broadly(gs_hypotheses *all, const gs_hypothesis *draft, float usual);

// The terms that every fit has: first technical loss, in the order of GS_LOSS_TERMS; then the error
// in the estimate of each long gap. `terms` has room for
// GS_MOST_FIXED_TERMS. Returns their number.
enum { GS_MOST_FIXED_TERMS = GS_LOSS_TERMS + GS_MOST_LONG_GAPS };
int32_t gs_fixed_terms(gs_hypotheses *all, gs_term *terms);

// Guests, loads without a meter, and faults of the supply meter. `change` is that of the loss.
void gs_suppose_other_causes(gs_hypotheses *all, const gs_area *area, gs_level_change change);
