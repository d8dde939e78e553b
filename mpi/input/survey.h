// The quality of a data set, from one pass that keeps a few numbers for each meter.
#pragma once

#include "mpi/data/census.h"
#include "mpi/data/source.h"

typedef struct {
    gs_census census;
    struct {
        int64_t zeros, negatives;
    } readings;
    struct {
        int64_t complete, mostly_missing, empty;
        int64_t all_zero;
        int64_t grouped, with_area, injected;
    } meters;
    int64_t longest_gap; // in steps, between two readings of one meter
    int64_t thin_steps;  // at which most meters have no reading
    double mean, largest;
} gs_survey;

// Collective. A meter that is repeated exactly counts once, and any other repeat is refused.
gs_status gs_survey_take(gs_job *job, const gs_source *source, gs_survey *survey);
