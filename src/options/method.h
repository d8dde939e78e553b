// Options that choose the method and split the meters.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *name;
    double holdout, validation, train_share;
    int64_t folds, calibration_folds;
    double oversample, theft_rate;
    bool dealt_folds; // no option: set to resume a checkpoint of format version 1
} gs_method_options;

#define GS_THEFT_RATE_OPTION(offset)                                                               \
    {                                                                                              \
        "theft-rate", GS_REAL, offset, "SHARE", NULL, 1e-6, 0.999,                                 \
            "the share of all meters that steal, which corrects the probabilities for how the "    \
            "inspected were chosen"                                                                \
    }

extern const gs_option gs_method_option_table[];
