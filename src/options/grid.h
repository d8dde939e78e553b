// Options that name the grid's side tables: areas, supply and alarms.
#pragma once

#include "options/option.h"

typedef struct {
    const char *areas;
} gs_grid_options;

extern const gs_option gs_grid_option_table[];
