// The use between one period's last register and the next period's first.
#pragma once

#include "src/base/columns.h"
#include "src/base/register_ends.h"
#include "src/readings/repairs.h"

// Puts it into a row that already holds the use of both periods, and makes `ends` those of both.
// `later` must not have its first register before that of `ends`.
void gs_close_seam(const gs_columns *calendar, gs_register_ends *ends,
                   const gs_register_ends *later, gs_repairs *repairs, float *row);

// For a row whose steps from `first` to `end` are about to be summed to `coarse`: notes what they
// hold of the sums that its first and last register cut short.
void gs_note_open_steps(const gs_columns *fine, const float *row, int64_t first, int64_t end,
                        const gs_columns *coarse, gs_register_ends *ends);

// Whether their numbers are in range, as those of a file must be before they are used.
bool gs_ends_are_sound(const gs_register_ends *ends);
