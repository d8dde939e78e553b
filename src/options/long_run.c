#include "src/options/long_run.h"

#define AT(member) offsetof(gs_long_run_options, member)

const gs_option gs_long_run_option_table[] = {
    {"checkpoint", GS_OUTPUT_PATH, AT(checkpoint), "FILE",
     .help = "save progress here, and resume from it if it exists", .writes = GS_WRITES_CHECKPOINT},
    {"checkpoint-every", GS_REAL, AT(checkpoint_every), "SECONDS", "300", 0, 1e9,
     "time between checkpoints"},
    {0},
};
