// Options that say how to read houses for load disaggregation.
#pragma once

#include "src/options/input.h"

typedef struct {
    gs_input_options text; // only what the table offers is set
    const char *mains_column, *appliance_column, *home;
    double most_watts, stuck_hours;
} gs_houses_options;

extern const gs_option gs_houses_option_table[];
