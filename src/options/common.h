// Options of every command.
#pragma once

#include "src/options/option.h"

typedef struct {
    int64_t seed, ranks;
    const char *json, *settings;
    bool quiet, help;
} gs_common_options;

extern const gs_option gs_common_option_table[];
