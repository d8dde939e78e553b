// What is believed before an area is looked at, and how many areas together correct that belief.
#pragma once

#include <stdint.h>

// A meter's own series grades a cause from 0, for no sign of it, to a plain sign.
enum { GS_GRADES = 5 };

// Why an area may lose more or less than its technical loss.
typedef enum {
    GS_CAUSE_SHARE, // graded by its size
    GS_CAUSE_VARYING,
    GS_CAUSE_WILDLY_VARYING,
    GS_CAUSE_SHARE_FROM,
    GS_CAUSE_VARYING_FROM,
    GS_CAUSE_WILDLY_VARYING_FROM,
    GS_CAUSE_SHORTFALL_FROM,
    GS_CAUSE_AMOUNT_FROM,
    GS_CAUSE_SHARE_FROM_LOSS, // from a date that the loss suggests
    GS_CAUSE_SHARE_UNTIL,
    GS_CAUSE_SHARE_BETWEEN,
    GS_CAUSE_VARYING_UNTIL, // with an onset or without
    GS_CAUSE_MADE_UP,
    GS_CAUSE_CAP,
    GS_CAUSE_ZEROS,
    GS_CAUSE_DIPS,
    GS_CAUSE_HOURS, // or days of the week
    GS_CAUSE_HOURS_FROM,
    GS_CAUSE_SILENT,
    GS_CAUSE_MISFILED, // this and the rest are not theft by a meter
    GS_CAUSE_GUEST,
    GS_CAUSE_HOOK,
    GS_CAUSE_STEADY_LOAD,
    GS_CAUSE_SUPPLY_GAIN,
    GS_CAUSE_SUPPLY_CLOCK,
    GS_CAUSES
} gs_cause;

// Technical loss, as shares of the mean supply: all of it at the mean load, and the parts of that
// which grow with the square of the load and which do not follow it.
enum { GS_LOSS_LEVEL, GS_LOSS_SQUARE, GS_LOSS_STEADY, GS_LOSS_TERMS };

// The logarithm of the noise's size is tallied in so many bins.
enum { GS_NOISE_BINS = 256 };

typedef struct {
    float odds[GS_CAUSES][GS_GRADES];
    float loss_mean[GS_LOSS_TERMS], loss_deviation[GS_LOSS_TERMS];
    // The noise of an area in which nothing is amiss, as a share of the supply, and the standard
    // deviation of its logarithm.
    float noise, noise_spread;
} gs_priors;

extern const gs_priors gs_usual_priors;

// What the transformer supplies for one more kWh that is used.
static inline float gs_with_line_loss(const gs_priors *priors) {
    return 1 + priors->loss_mean[GS_LOSS_LEVEL] + priors->loss_mean[GS_LOSS_SQUARE];
}

// Sums over areas. It holds whole numbers only, so ranks can add theirs in any order.
typedef struct {
    int64_t found[GS_CAUSES][GS_GRADES], absent[GS_CAUSES][GS_GRADES];
    int64_t areas, loss_sum[GS_LOSS_TERMS], loss_squares[GS_LOSS_TERMS];
    int64_t noises[GS_NOISE_BINS];
} gs_tally;

enum { GS_TALLY_NUMBERS = sizeof(gs_tally) / sizeof(int64_t) };

// Counts one chance of a cause: how probably it was there, and how probably none was.
void gs_tally_cause(gs_tally *tally, gs_cause cause, int grade, double found, double absent);
// Counts one area's estimates of the terms of technical loss, with their variances, and its noise.
void gs_tally_loss(gs_tally *tally, const double *means, const double *variances, double noise);

// One step of empirical Bayes. With few areas the result stays near the usual priors.
gs_priors gs_priors_learn(const gs_tally *tally);
