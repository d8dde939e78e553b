// The command line of one command.
#pragma once

#include "jobs/cli/command.h"

typedef struct {
    const char *title;
    const gs_option *option;
    unsigned group; // its bit; 0 for the command's own
    void *values;   // null when only listing
} gs_offered_option;

// The command's own options, then the shared ones that it takes. `call` may be null.
gs_offered_option *gs_offered_options(gs_pool *pool, const gs_command *command, gs_call *call,
                                      int *count);

// Fills the call's options and arguments. `words` starts with the command's last word.
gs_status gs_parse_arguments(const gs_command *command, int word_count, char **words,
                             gs_call *call);

// The letter that may stand for the option, or 0.
char gs_short_name(const gs_option *option);
