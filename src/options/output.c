#include "src/options/output.h"

#define AT(member) offsetof(gs_output_options, member)

const gs_option gs_output_option_table[] = {
    {"output", GS_OUTPUT_PATH, AT(path), "FILE",
     .help = "the file to write; it is replaced only once complete"},
    {0},
};
