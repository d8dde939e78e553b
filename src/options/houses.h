// Options that say how to read houses for load disaggregation.
#pragma once

#include "options/option.h"

typedef struct {
    const char *time_column, *mains_column, *appliance_column, *home;
    int date_order;
    const char *encoding, *from, *to;
    double most_watts;
} gs_houses_options;

extern const gs_option gs_houses_option_table[];
