// What a table's columns mean: steps in time, or named features. Steps in time are a calendar.
#pragma once

#include "src/base/calendar.h"
#include "src/base/state.h"

enum { GS_MOST_STEPS = 1 << 20 };

typedef enum { GS_STEP_SECONDS, GS_STEP_MONTHS, GS_NAMED_COLUMNS } gs_column_kind;

typedef struct {
    gs_column_kind kind;
    int64_t steps;
    int64_t start;            // of step 0
    int64_t step_seconds;     // for GS_STEP_SECONDS
    const char *const *names; // for GS_NAMED_COLUMNS
} gs_columns;

// When a step begins, and the step that holds a time. Both extend past the calendar's ends.
int64_t gs_step_time(const gs_columns *calendar, int64_t step);
int64_t gs_step_at(const gs_columns *calendar, int64_t time);
// The feature's name, or the step's date.
const char *gs_column_name(gs_pool *pool, const gs_columns *calendar, int64_t step);
// Such as "26 days from 2014-01-01" or "3 features".
const char *gs_columns_describe(gs_pool *pool, const gs_columns *calendar);

void gs_columns_save(const gs_columns *calendar, gs_state *group);
gs_status gs_columns_load(gs_pool *pool, const gs_state *group, gs_columns *calendar,
                          gs_error *error);
