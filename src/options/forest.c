#include "src/options/forest.h"

#include "src/base/columns.h"

#define AT(member) offsetof(gs_forest_options, member)

const gs_option gs_forest_option_table[] = {
    {"criterion", GS_CHOICE, AT(criterion), "gini|hellinger",
     .help = "how a forest rates a split (default gini; hellinger for hddf)"},
    {"layers", GS_INT, AT(layers), "N", "8", 1, 100, "most layers in a cascade"},
    {"scan", GS_CHOICE, AT(scan), "series|always|never", "series",
     .help = "which inputs a cascade scans with sliding windows"},
    {"scan-windows", GS_SIZES, AT(scan_windows), "N,N", NULL, 1, GS_MOST_STEPS,
     "lengths of the windows (default a quarter and a half of the input)"},
    {"scan-strides", GS_SIZES, AT(scan_strides), "N,N", NULL, 1, GS_MOST_STEPS,
     "one stride, or one for each window (default: at most 32 positions)"},
    {"forest-table", GS_REAL, AT(table_megabytes), "MB", "2000", 0.01, 4000,
     "most memory a node gives to a forest's table; larger data is sampled"},
    {0},
};
