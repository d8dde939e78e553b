// CSV files of readings or features, with the roles of their columns.
#pragma once

#include "mpi/csv/csv_cells.h"
#include "mpi/data/source.h"
#include "src/readings/assembler.h"
#include "src/schema/layout.h"

// Known for the first file, and for those in this rank's share.
typedef struct {
    gs_layout layout;
    gs_reading *times;     // of a wide file's columns of values
    int64_t *stretches;    // the lengths of the runs of adjacent columns of values
    const char **features; // the names of a table's columns of values
} gs_meter_file;

typedef struct {
    gs_csv *csv;
    gs_meter_file *files;
    const char *name;
    gs_assembler *assembler; // the source that is opened on the files creates it here
    bool alike;              // every file has a row a meter, and the same times or features
} gs_meter_files;

// Collective. Says what it understood.
gs_status gs_meter_files_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                              const gs_listed_file *files, int64_t count, const char *name,
                              gs_meter_files *input);

// Not collective. The meter of the current row; without a column of IDs, its ID is empty.
gs_status gs_row_meter(const gs_meter_files *input, gs_meter *meter, gs_error *error);
// Not collective. The numbers in the current row's columns of values.
gs_status gs_row_values(const gs_meter_files *input, double *values, gs_error *error);

// Not collective. Creates the assembler, for the kind and unit of the readings.
gs_status gs_meter_files_set_grid(gs_pool *pool, const gs_meter_files *input,
                                  const gs_columns *grid, gs_error *error);
// Not collective, and after that. A source but for its functions, and a buffer with room for
// `count` rows.
gs_source gs_meter_files_source(gs_pool *pool, const gs_meter_files *input, gs_block *buffer);

// Collective. Files that are alike stream block by block; the readings of any others are first
// gathered by meter.
gs_status gs_row_source_open(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                             gs_source *source);
gs_status gs_gathered_source_open(gs_job *job, gs_pool *pool, const gs_meter_files *input,
                                  gs_source *source);
