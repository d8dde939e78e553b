// One row of a table of labels or inspections.
#pragma once

#include "src/base/meter.h"

typedef struct {
    uint64_t key; // the meter's
    int64_t time; // 0 unless dated
    int8_t label; // of this row
    // The meter's first row also sums up the others.
    int8_t ever;         // a thief if any of its rows says so
    int8_t ever_stored;  // the same of its stored rows, with those after --to
    int8_t last_outcome; // of the meter's latest inspection, whose day follows; 0 if it has none
    int32_t last_day;
    bool in_file; // some row of the meter is from --labels
    // The rest is of this row again.
    bool dated;
    bool inspected; // on that date, as opposed to a date that only says when the label holds
    bool drawn_by_lot;
    bool stored; // in a data set
    char id[GS_ID_BYTES];
} gs_label_row;
