// Options of forests and cascades.
#pragma once

#include "options/option.h"

typedef struct {
    int64_t layers;
} gs_forest_options;

extern const gs_option gs_forest_option_table[];
