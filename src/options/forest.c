#include "options/forest.h"

#define AT(member) offsetof(gs_forest_options, member)

const gs_option gs_forest_option_table[] = {
    {"layers", GS_INT, AT(layers), "N", NULL, 1, 100, "most layers in a cascade"},
    {0},
};
