// Options for runs that may be stopped.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *checkpoint;
    double checkpoint_every;
} gs_long_run_options;

extern const gs_option gs_long_run_option_table[];
