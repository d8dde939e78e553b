// Options that clean the readings and shape the per-meter features.
#pragma once

#include "options/option.h"

typedef struct {
    double max_missing;
} gs_clean_options;

extern const gs_option gs_clean_option_table[];
