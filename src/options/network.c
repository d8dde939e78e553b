#include "options/network.h"

#define AT(member) offsetof(gs_network_options, member)

const gs_option gs_network_option_table[] = {
    {"scaling", GS_CHOICE, AT(scaling), "none|standard|minmax|log|log-minmax|quantile|meter-minmax",
     .help = "how values are scaled before learning; each method has its own default"},
    {"epochs", GS_INT, AT(epochs), "N", NULL, 1, 100000, "most passes over the training data"},
    {"batch", GS_INT, AT(batch), "ROWS", NULL, 1, 1 << 24, "rows in a step, over all ranks"},
    {0},
};
