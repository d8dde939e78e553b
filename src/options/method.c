#include "src/options/method.h"

#define AT(member) offsetof(gs_method_options, member)

const gs_option gs_method_option_table[] = {
    {"method", GS_TEXT, AT(name), "NAME", "auto", .help = "a preset, or FEATURES+CLASSIFIER"},
    {"folds", GS_INT, AT(folds), "K", NULL, 2, 100,
     "cross-validate and keep all K models (default 5)"},
    {"holdout", GS_REAL, AT(holdout), "SHARE", NULL, 0, 0.95,
     "train one model and test it on this share of the meters (0: train on all)"},
    {"validation", GS_REAL, AT(validation), "SHARE", "0.1", 0, 0.9,
     "share of the training meters kept for early stopping (0: none)"},
    {"calibration-folds", GS_INT, AT(calibration_folds), "K", NULL, 2, 100,
     "calibrate a lone model that has no validation meters by K further fits"},
    {"train-share", GS_REAL, AT(train_share), "SHARE", "1", 1e-6, 1,
     "use only this share of the training meters"},
    {"oversample", GS_REAL, AT(oversample), "RATIO", "0", 0, 1,
     "repeat training thieves until there are this many per honest meter"},
    GS_THEFT_RATE_OPTION(AT(theft_rate)),
    {0},
};
