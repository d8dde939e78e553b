// Options of PCA and ICA.
#pragma once

#include "src/options/option.h"

typedef struct {
    int64_t components;
} gs_projection_options;

extern const gs_option gs_projection_option_table[];
