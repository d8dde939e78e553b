// Options of forests and cascades.
#pragma once

#include "src/options/option.h"

enum { GS_SCAN_SERIES, GS_SCAN_ALWAYS, GS_SCAN_NEVER };

typedef struct {
    int criterion; // a gs_criterion
    int64_t layers;
    int scan;
    gs_sizes scan_windows, scan_strides;
    double table_megabytes;
} gs_forest_options;

extern const gs_option gs_forest_option_table[];
