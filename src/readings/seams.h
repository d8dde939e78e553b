// The use between the end of one period's readings and the start of the next period's.
#pragma once

#include "src/base/columns.h"
#include "src/base/register_ends.h"
#include "src/readings/repairs.h"

// Puts it into a row that already holds the use of both periods, and makes `ends` those of both.
// `later` must not start before `ends` does. False if they overlap within a step of which neither
// holds enough, so that its use cannot be known.
bool gs_close_seam(const gs_columns *calendar, gs_register_ends *ends, gs_register_ends later,
                   gs_repairs *repairs, float *row);

// The ends of use that fills a calendar.
gs_register_ends gs_ends_of_calendar(const gs_columns *calendar);
// How many of the two ends hold a bill that lacks its other date.
int gs_count_open_bills(const gs_register_ends *ends);
// Whether only a part of this step lies between the ends.
bool gs_ends_cut_step(const gs_columns *calendar, const gs_register_ends *ends, int64_t step);

// For a row of which only the steps of `kept` stay, and are then summed to `coarse`. Moves the ends
// to within those steps, and notes what the row holds of the sums that the ends cut short.
void gs_resample_ends(const gs_columns *fine, const float *row, const gs_columns *kept,
                      const gs_columns *coarse, gs_register_ends *ends);

// Whether their numbers are in range, as those of a file must be before they are used.
bool gs_ends_are_sound(const gs_register_ends *ends);
