// CSV files of readings or features, with the roles of their columns.
#pragma once

#include "mpi/csv/csv_cells.h"
#include "mpi/data/source.h"
#include "mpi/input/unused_columns.h"
#include "src/readings/assembler.h"
#include "src/readings/stamps.h"

// Known for the first file, and for those in this rank's share.
typedef struct {
    gs_layout layout;
    gs_form form;          // what holds for all its readings
    gs_reading *times;     // of a wide file's columns of values
    int64_t *stretches;    // the lengths of the runs of adjacent columns of values
    const char **features; // the names of a table's columns of values
} gs_meter_file;

// How a column of numbers counts the parts of a day. It is the same for all files.
typedef struct {
    int64_t first;   // 0 or 1
    int64_t seconds; // of a part; 0 if the numbers are times such as 2330
    // Whether on days of 25 and of 23 hours the numbers run on, whatever the clocks do.
    bool runs_on_long_days, runs_on_short_days;
} gs_numbering;

typedef struct {
    gs_csv *csv;
    gs_meter_file *files;
    const char *name;
    bool alike; // every file has a row a meter, and the same times or features
    gs_numbering numbering;
    gs_period asked;
    bool may_skim;
    const gs_columns *joined; // of the data sets that it is read with, or null

    // These grow as the rows are read.
    gs_forms forms;
    gs_repairs *repairs;
    gs_unused_columns *unused;

    gs_assembler assembler;              // the source that is opened on the files creates it
    bool id_is_refuted, skimming_failed; // see gs_gathered_source_open
} gs_meter_files;

// Collective. Says what it understood. The caller fills in `name`, `asked`, `may_skim`, `joined`
// and `repairs`, and `left_over_id` is as for gs_layout_find.
gs_status gs_meter_files_open(gs_job *job, gs_pool *pool, const gs_input_options *options,
                              const gs_listed_file *files, int64_t count, bool left_over_id,
                              gs_meter_files *input);

// Not collective, like the rest unless they say otherwise.
static inline const gs_meter_file *gs_current_file(const gs_meter_files *input) {
    return &input->files[input->csv->current];
}

gs_time_rules gs_time_rules_of(const gs_meter_files *input, int64_t file);
gs_reading_rules gs_reading_rules_of(const gs_meter_files *input);
// Without any times yet.
gs_times_seen gs_times_seen_in(const gs_meter_files *input, const gs_forms *forms);
// Names the timeline's strays. `locate` gives the place of a time, and may be collective.
void gs_say_strays(gs_job *job, const gs_timeline *timeline,
                   const char *(*locate)(gs_job *job, const void *self, uint32_t time),
                   const void *self);

// The meter of the current row. Its ID is empty if the rows are unnamed.
gs_status gs_row_meter(const gs_meter_files *input, gs_meter *meter, gs_error *error);
// The numbers in the current row's columns of values. The blocks that are summed end up in the
// first.
gs_status gs_row_values(const gs_meter_files *input, double *values, gs_error *error);
// Negates readings under --sign negative. gs_row_values does so itself.
void gs_apply_sign(const gs_input_options *options, double *values, int64_t count);

// A source but for its functions, and a buffer with room for `count` rows.
gs_source gs_meter_files_source(gs_pool *pool, const gs_meter_files *input,
                                const gs_columns *calendar, gs_block *buffer);

// Collective, once, after the last row: gs_review_unused_columns for so many meters in all. It also
// refuses filters that left no row.
gs_status gs_review_unused_cells(gs_job *job, const gs_meter_files *input, int64_t meters,
                                 bool *flag_is_no_label);

// Collective. Files that are alike stream block by block; the readings of any others are first
// gathered by meter. That may show that a left-over column names no meters after all. The second
// then sets `id_is_refuted`, and gives no source. So it does with `skimming_failed`.
gs_status gs_row_source_open(gs_job *job, gs_pool *pool, gs_meter_files *input, gs_source *source);
gs_status gs_gathered_source_open(gs_job *job, gs_pool *pool, gs_meter_files *input,
                                  gs_source *source);
