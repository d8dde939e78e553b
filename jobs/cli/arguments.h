// The command line of one command.
#pragma once

#include "jobs/cli/command.h"

// Collective. Gives the call its operation, options, model and input. `words` starts with the
// command's last word.
gs_status gs_parse_arguments(const gs_command *command, int word_count, char **words,
                             gs_call *call);

// The letter that may stand for the option, or 0.
char gs_short_name(const gs_option *option);
