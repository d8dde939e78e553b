// Cleans one meter's readings at a time, and says whether there are enough of them.
#pragma once

#include "src/base/columns.h"
#include "src/base/meter.h"
#include "src/options/clean.h"

// The steps of a period that are not ignored, in order.
typedef struct {
    int64_t count;
    int64_t *step;
} gs_used_steps;

typedef struct {
    gs_clean_options options;
    int64_t steps, least_readings;
    gs_used_steps used;
    float *series, *scratch;
} gs_cleaner;

gs_cleaner gs_cleaner_create(gs_pool *pool, const gs_clean_options *options,
                             const gs_columns *period, gs_used_steps used);

// Sets `too_sparse` if the meter has too few readings to be scored, and `left_out` if more than
// --max-missing of them are missing. Ignored steps do not count, nor those from its `as_of` on.
void gs_judge_readings(const gs_cleaner *cleaner, const float *readings, gs_meter *meter);
// Cleans in place. Ignored steps become missing, and the others are cleaned as if they were
// adjacent.
void gs_clean_readings(const gs_cleaner *cleaner, float *readings);
// Writes a bit mask of the missing steps into gs_gap_words(steps) floats, GS_GAP_BITS to each.
void gs_note_gaps(const float *readings, int64_t steps, float *words);
