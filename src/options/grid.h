// Options that name the grid's side tables.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *areas, *supply, *alarms, *categories, *holidays;
    gs_list supply_options;
} gs_grid_options;

extern const gs_option gs_grid_option_table[];
