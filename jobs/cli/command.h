// A command: one file under commands/, and one row in commands.c.
#pragma once

#include "mpi/job/job.h"
#include "src/options/options.h"

#include <jansson.h>

typedef struct {
    gs_job *job;
    gs_pool *pool; // goes when the command ends
    gs_options options;
    gs_state *typed; // a text for each model option that the user gave, to lay over a preset
    void *own;       // the values of the command's own options
    const char *const *arguments;
    int argument_count;
    json_t *result; // for --json; main adds the ranks, the options, the memory and the times
    int64_t earlier_peak_bytes; // for commands that restart the count of peak memory
} gs_call;

typedef struct {
    const char *name; // one word, or two as in "nilm train"
    const char *arguments, *summary;
    int least_arguments, most_arguments; // GS_ANY for no limit
    unsigned groups;                     // of shared options; GS_OUTPUT_OPTIONS makes -o required
    const gs_option *own_options; // may be null; one of them hides a shared option of its name
    size_t own_size;
    gs_status (*run)(gs_call *call); // collective
} gs_command;

extern const gs_command *const gs_commands[];
extern const int gs_command_count;

extern const gs_command gs_simulate_command, gs_ingest_command, gs_inject_command, gs_info_command;
extern const gs_command gs_train_command, gs_score_command, gs_evaluate_command, gs_compare_command,
    gs_tune_command;
extern const gs_command gs_export_command, gs_bench_command;
extern const gs_command gs_nilm_train_command, gs_nilm_apply_command, gs_nilm_evaluate_command,
    gs_nilm_compare_command;
