// The option of commands that write a file.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *path;
} gs_output_options;

extern const gs_option gs_output_option_table[];
