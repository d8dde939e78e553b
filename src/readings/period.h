// What --from, --to and --step ask for.
#pragma once

#include "src/base/columns.h"
#include "src/base/error.h"
#include "src/base/pool.h"
#include "src/options/input.h"

typedef struct {
    int64_t from, until; // far in the past or the future where no option sets them
    int64_t step;        // in seconds, or GS_MONTHLY; 0 without --step
    bool has_from, has_until;
    const gs_columns *aligned_to; // if set, steps of several days start as its steps do
} gs_period;

gs_period gs_whole_period(int64_t step);
gs_status gs_period_parse(const gs_input_options *options, gs_period *period, gs_error *error);

// A step such as 30s, 15min, 1d or 1mo: its seconds, or GS_MONTHLY, or 0 if the text is none. A
// bare number counts `bare_unit` seconds, so with 0 it is refused.
int64_t gs_parse_step(const char *text, int64_t bare_unit);
// As --step would give it.
const char *gs_step_name(gs_pool *pool, int64_t step);

// The orders that --date-order allows; see src/text/date.h.
unsigned gs_allowed_date_orders(const gs_input_options *options);
