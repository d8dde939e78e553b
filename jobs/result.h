// What every command leaves behind: the table of times, and the object for --json.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/data/census.h"

typedef struct {
    char text[17];
} gs_checksum_text;

gs_checksum_text gs_format_checksum(uint64_t checksum);

// JSON has no NaN, so a figure that is not defined becomes null.
json_t *gs_json_number(double value);
void gs_result_checksum(gs_call *call, uint64_t checksum);
// Sets meters, steps, missing, thieves and unlabelled.
void gs_result_census(gs_call *call, const gs_census *census, const gs_columns *calendar);

// Collective.
gs_status gs_result_finish(gs_call *call, const gs_command *command);
