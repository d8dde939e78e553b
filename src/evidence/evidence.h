// What one meter's history shows, whatever a model makes of it.
#pragma once

#include "src/evidence/population.h"
#include "src/features/change_point.h"

// Innocent explanations, which a call or a look at the records can settle without a visit.
typedef enum {
    GS_IN_USE,
    GS_SILENT,  // sends no readings
    GS_NO_USE,  // reads zero
    GS_STUCK,   // repeats one reading
    GS_STANDBY, // reads little and evenly, as an empty home does
} gs_condition;

typedef struct {
    int64_t onset;              // the first step of a lasting fall; -1 if there is none
    double read, expected;      // mean use a step from the onset on
    double unbilled_kwh;        // their difference, over the steps that were read; 0 without a fall
    double least_kwh, most_kwh; // the range of `unbilled_kwh`
    bool from_balance;          // the onset and those kWh are what its transformer shows
    double billed_kwh;          // over the whole period
    double room_kwh; // what it would have used beyond that, at the rate of its highest month
    double mean, zero_share, missing_share;
    double early, late; // mean use a step in the first and the last quarter of the period
    gs_condition condition;
    int64_t since; // the step from which the condition holds
} gs_evidence;

typedef struct {
    const gs_columns *calendar;
    gs_change_finder *finder; // null for a table of features, which shows nothing
    int64_t lasting;          // steps that a condition must hold for
    const float *season;
} gs_examiner;

// The population must outlive the examiner.
gs_examiner gs_examiner_create(gs_pool *pool, const gs_population *population);
gs_evidence gs_examine(const gs_examiner *examiner, const float *use);
// For a meter that shows no fall: takes it to owe a share of its bill, as far as there is room.
void gs_assume_usual_theft(gs_evidence *evidence, double share);
