// A command: an operation, with its arguments and its printer. Each is one row in commands.c.
#pragma once

#include "mpi/api/operation.h"

typedef struct {
    const gs_operation *operation;
    const char *arguments, *summary;
    int least_arguments, most_arguments; // GS_ANY for no limit
    bool takes_model;                    // as its first argument
    bool needs_output;
    void (*print)(gs_call *call); // may be null
    // Without a launcher: the input that repays starting a second rank, or 0 if none does.
    double megabytes_for_two;
    double (*made_up_bytes)(gs_call *call); // for a command without input; may be null
} gs_command;

extern const gs_command gs_commands[];
extern const int gs_command_count;
