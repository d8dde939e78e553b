#include "src/options/projection.h"

#define AT(member) offsetof(gs_projection_options, member)

const gs_option gs_projection_option_table[] = {
    {"components", GS_INT, AT(components), "N", "20", 1, 4096, "dimensions that PCA and ICA keep"},
    {0},
};
