// What can be said of clock changes without a time zone.
#pragma once

#include "src/text/date.h"

// Writes the same instant with another offset.
void gs_move_to_clock(gs_moment *moment, int offset_minutes);

// Whether the time is from 01:00 to 03:59 on a night when clocks go back in Europe, in North
// America or in Australasia; and whether it is from 02:00 to 04:00 on one when they go forward.
bool gs_clocks_may_go_back(int64_t time);
bool gs_clocks_may_go_forward(int64_t time);

enum { GS_CLOCK_DAYS = (GS_LAST_YEAR + 1 - GS_FIRST_YEAR) * 366 };

// How far the offsets seen on each day lie from the two ends of their range; 0 where there are
// none. Those of several readers merge by their maximum.
typedef struct {
    int64_t above_least[GS_CLOCK_DAYS], below_most[GS_CLOCK_DAYS];
} gs_clocks;

void gs_clocks_note(gs_clocks *clocks, const gs_moment *moment);
// Whether the offsets differ by more than daylight saving explains.
bool gs_clocks_are_mixed(const gs_clocks *clocks);
