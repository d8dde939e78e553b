#include "src/options/common.h"

#define AT(member) offsetof(gs_common_options, member)

const gs_option gs_common_option_table[] = {
    {"seed", GS_INT, AT(seed), "N", "1", 0, 9e15, "the seed of every random choice"},
    {"json", GS_OUTPUT_PATH, AT(json), "FILE", .help = "also write the results as one JSON object",
     .writes = GS_WRITES_DOCUMENT},
    {"settings", GS_PATH, AT(settings), "FILE",
     .help = "options as lines of NAME = VALUE; the command line wins"},
    {"ranks", GS_INT, AT(ranks), "N", NULL, 1, 1024,
     "without mpirun or srun: how many cores to use (default: all that the work can keep busy)"},
    {"quiet", GS_FLAG, AT(quiet), .help = "print no progress or notes"},
    {"help", GS_FLAG, AT(help), .help = "show this help"},
    {0},
};
