// Options that say how to read the input.
#pragma once

#include "options/option.h"

typedef struct {
    const char *labels;
} gs_input_options;

extern const gs_option gs_input_option_table[];
