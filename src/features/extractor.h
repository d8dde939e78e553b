// Turns one meter's readings into named features.
#pragma once

#include "src/base/columns.h"
#include "src/readings/steps.h"

typedef struct {
    gs_columns columns; // all that `apply` writes
    gs_columns useful;  // those that are meaningful for this period's step and length
    void *self;
    // Allocates nothing. A feature that cannot be computed from these readings is NaN.
    void (*apply)(void *self, const float *readings, float *features);
} gs_extractor;

static inline gs_columns gs_named_columns(const char *const *names, int64_t count) {
    return (gs_columns){.kind = GS_NAMED_COLUMNS, .steps = count, .names = names};
}

enum { GS_YEAR = 31556952, GS_MONTH = GS_YEAR / 12 };

// The mean length of a step.
static inline int64_t gs_step_seconds(const gs_columns *period) {
    return period->kind == GS_STEP_MONTHS ? GS_MONTH : period->step_seconds;
}

// The nearest whole number of steps.
static inline int64_t gs_steps_in(const gs_columns *period, int64_t seconds) {
    return (seconds + gs_step_seconds(period) / 2) / gs_step_seconds(period);
}
