// What --from, --to and --step ask for.
#pragma once

#include "src/base/error.h"
#include "src/base/pool.h"
#include "src/options/input.h"

typedef struct {
    int64_t from, until; // far in the past or the future where no option sets them
    int64_t step;        // in seconds, or GS_MONTHLY; 0 without --step
} gs_period;

gs_status gs_period_parse(const gs_input_options *options, gs_period *period, gs_error *error);

// As --step would give it.
const char *gs_step_name(gs_pool *pool, int64_t step);

// The orders that --date-order allows; see src/text/date.h.
unsigned gs_allowed_date_orders(const gs_input_options *options);
