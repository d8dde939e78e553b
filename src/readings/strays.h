// Finds the dates that lie far from all others, as a mistyped year or a meter's reset clock does.
// Left in, one such date would stretch the period, and every meter would lack most of it.
#pragma once

#include "src/readings/timeline.h"

// Takes the strays off the ends of `seen->marks`, which must be sorted, and notes them in
// `timeline`. Where years of silence remain between two parts, neither of which is plainly the
// stray one, it returns a time from the edge of the smaller part. Otherwise it returns -1.
int64_t gs_drop_strays(gs_times_seen *seen, gs_timeline *timeline);
