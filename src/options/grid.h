// Options that name the tables that go with the readings.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *areas, *supply, *alarms, *categories, *holidays;
    const char *customers, *carry, *category_columns, *events;
    gs_list supply_options;
} gs_grid_options;

extern const gs_option gs_grid_option_table[];
