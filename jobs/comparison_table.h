// One table of `compare`, as text, CSV and JSON. Nothing here is collective.
#pragma once

#include "jobs/cli/command.h"
#include "mpi/study/outcome.h"
#include "src/base/text_buffer.h"

typedef struct {
    const char *label;
    gs_setup setup;
    gs_outcome outcome;
} gs_contender;

typedef struct {
    const char *title;
    gs_contender *rows;
    int count;
} gs_comparison_table;

void gs_comparison_print(const gs_job *job, const gs_comparison_table *table);
// Both add a row for each contender. The CSV gets its header if it is empty.
void gs_comparison_add_csv(gs_text *csv, const gs_comparison_table *table);
void gs_comparison_add_json(json_t *array, const gs_comparison_table *table);
