// Options that say how to read the input.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *labels;
    const char *id_column, *time_column, *value_column, *label_column, *count_column;
    int date_order; // the position of a bit of GS_ANY_ORDER
    int decimal;    // 0 for a point, 1 for a comma
    const char *encoding, *time_zone;
    bool cumulative, not_cumulative;
    const char *step, *from, *to;
} gs_input_options;

extern const gs_option gs_input_option_table[];
