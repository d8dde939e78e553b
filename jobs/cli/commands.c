#include "jobs/cli/command.h"

const gs_command *const gs_commands[] = {
    &gs_simulate_command,   &gs_ingest_command,        &gs_inject_command,
    &gs_info_command,       &gs_train_command,         &gs_score_command,
    &gs_evaluate_command,   &gs_compare_command,       &gs_tune_command,
    &gs_export_command,     &gs_bench_command,         &gs_nilm_train_command,
    &gs_nilm_apply_command, &gs_nilm_evaluate_command, &gs_nilm_compare_command,
};

const int gs_command_count = sizeof gs_commands / sizeof *gs_commands;
