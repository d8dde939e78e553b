#include "options/grid.h"

#define AT(member) offsetof(gs_grid_options, member)

const gs_option gs_grid_option_table[] = {
    {"areas", GS_PATH, AT(areas), "FILE", .help = "each meter's transformer area"},
    {0},
};
