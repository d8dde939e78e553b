// How far a model's probabilities can be taken at their word.
//
// Crews inspect the meters that they suspect, so thieves are far commoner among the inspected than
// among all meters. A model calibrated on the inspected overstates every probability, until the
// true share of thieves corrects it.
#pragma once

#include "mpi/model/trial.h"

typedef enum {
    GS_AS_LABELLED,      // the labels stand for the population
    GS_BY_THEFT_RATE,    // corrected by --theft-rate
    GS_BY_RANDOM_VISITS, // corrected by the inspections that were drawn by lot
    GS_UNCORRECTED,      // they hold for meters like the inspected
    GS_ASSUMED,          // there were no honest and thieving meters to calibrate on
} gs_basis;

typedef struct {
    gs_learned_from learned_from;
    gs_basis basis;
    bool is_chance;
    bool selected;        // the labelled meters were found to differ from the others
    double selection_auc; // of telling the two apart; NaN if that was not tried
    double theft_rate;    // among all meters; NaN if unknown
    double steepness;     // of a correction to a theft rate that is given only when scoring
} gs_trust;

// Collective. Judges a finished trial, and corrects the calibrations in the model's folds.
gs_status gs_trust_settle(gs_job *job, const gs_setup *setup, const gs_split *split,
                          const gs_trial *trial, gs_state *model, gs_trust *trust);

// The rest is not collective.

// A model without a record is taken at its word.
gs_trust gs_trust_of(const gs_state *model);
// Whether a sum of probabilities may be stated as the number of thieves to expect.
bool gs_trust_promises(const gs_trust *trust);
// For --json, such as "injected theft" and "theft rate".
const char *gs_learned_from_name(gs_learned_from learned_from);
const char *gs_basis_name(gs_basis basis);
// Null where the probabilities can be taken at their word.
const char *gs_trust_warning(gs_pool *pool, const gs_trust *trust);
