#include "options/input.h"

#define AT(member) offsetof(gs_input_options, member)

const gs_option gs_input_option_table[] = {
    {"labels", GS_PATH, AT(labels), "FILE", .help = "labels in a file of their own"},
    {0},
};
