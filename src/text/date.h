// Dates and times in their usual spellings.
#pragma once

#include "src/text/cell.h"

enum { GS_FIRST_YEAR = 1970, GS_LAST_YEAR = 2099 };

// Sets of the orders in which a date such as 01/02/03 can be read.
enum { GS_YMD = 1, GS_MDY = 2, GS_DMY = 4, GS_ANY_ORDER = 7 };

typedef struct {
    int64_t time;               // on the wall clock, as written
    int offset_minutes;         // from UTC; 0 if there is none
    bool has_clock, has_offset; // Z and Unix times have the offset 0
    bool whole_month;           // written without a day
    bool short_month;           // written like Jan-24, in which the number might also be a day
} gs_moment;

// Ambiguous if the `orders` give different days. A day that does not exist, or that lies outside
// the years above, is out of range.
gs_parse_result gs_parse_time(gs_cell cell, unsigned orders, gs_moment *moment);

// The orders in which the cell is a date: all of them if its spelling settles the matter, and none
// if it is no date.
unsigned gs_date_orders(gs_cell cell);
// Whether the cell is a date that depends on an order, though perhaps only one can be right.
bool gs_date_needs_order(gs_cell cell);

// A time of day and nothing else: 8:30, 08.30, 0830 or 8 AM. `time` is then the seconds since
// midnight.
bool gs_parse_clock(gs_cell cell, gs_moment *moment);
// Whether the cell is such a time, and unlike a number.
bool gs_is_clock(gs_cell cell);

// Cuts a range such as 00:00-00:15, or two dates with " - " or " to " between them. The second
// part may be only a time of day. Most ranges without spaces could also be a time with an offset.
bool gs_split_range(gs_cell cell, gs_cell *from, gs_cell *until);
