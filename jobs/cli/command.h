// A command: an operation, with its arguments and its printer. Each is one row in commands.c.
#pragma once

#include "mpi/api/operation.h"

typedef struct {
    const gs_operation *operation;
    const char *arguments, *summary;
    int least_arguments, most_arguments; // GS_ANY for no limit
    bool takes_model;                    // as its first argument
    bool needs_output;
    const char *other_outputs[2]; // options that may stand in for -o
    void (*print)(gs_call *call); // may be null
} gs_command;

extern const gs_command gs_commands[];
extern const int gs_command_count;
