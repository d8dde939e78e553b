// Options that choose the method and split the meters.
#pragma once

#include "src/options/option.h"

typedef struct {
    const char *name;
    double holdout, validation, train_share;
    int64_t folds, calibration_folds;
    double oversample;
} gs_method_options;

extern const gs_option gs_method_option_table[];
