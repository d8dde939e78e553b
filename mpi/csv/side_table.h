// Tables that go with the readings, such as labels, areas or holidays. They may be saved in any way
// that readings may, and each rank reads a share of the rows.
#pragma once

#include "mpi/job/job.h"
#include "src/options/input.h"
#include "src/schema/names.h"

typedef enum {
    GS_FIELD_ID,     // `text`, never empty, and `key`, which is the meter's
    GS_FIELD_TEXT,   // `text` and `key` (gs_cell_key: as a gs_meter's area; 0 if blank)
    GS_FIELD_NUMBER, // `number`; NaN if blank
    GS_FIELD_TIME,   // `time`, on the wall clock; at most one field of a table
    GS_FIELD_LABEL,  // `label`
    GS_FIELD_ANY,    // `text`, `key`, and `number` if it is one; found only by its `chosen` name
} gs_field_kind;

// The members are in the order in which a table of fields reads best, whatever padding that costs.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
typedef struct {
    const char *title; // for messages, such as "meter ID"
    gs_field_kind kind;
    const char *names;  // usual names, as in src/schema/names.h
    bool optional;      // the column may be absent, and a time may be blank
    const char *chosen; // a name that the user gave, tried first; may be null
    bool insisted;      // `chosen` is meant for this table alone, so it must be there
    // For an optional time without a usual name. A column of dates is taken if its name has one of
    // `words`. Any other might be the time, so it is refused, with `advice` unless that is null.
    const char *words, *advice;
} gs_field;

typedef struct {
    bool present; // false for an absent column or a blank cell
    gs_cell text; // lasts until the visitor returns
    uint64_t key;
    double number;
    int64_t time;
    int8_t label;
} gs_field_value;

// Not collective. Gets one value for each field. Its message is given the row's file and line.
typedef gs_status (*gs_row_visitor)(void *self, const gs_field_value *values, gs_error *error);

// Collective. `path` is a file or a folder. If just one required field has no column by name, and
// just one column is left over, they are taken to match.
gs_status gs_side_table_read(gs_job *job, const gs_input_options *options, const char *path,
                             const gs_field *fields, int field_count, gs_row_visitor visit,
                             void *self);

// Collective. The names of the table's columns other than that of the field `id`, in order of name.
gs_status gs_side_table_columns(gs_job *job, gs_pool *pool, const gs_input_options *options,
                                const char *path, const gs_field *id, const char ***names,
                                int64_t *count);

// Collective. --encoding is meant for the export, and would garble another table that is in UTF-8.
gs_status gs_drop_encoding_for_utf8(gs_job *job, const char *path, const char **encoding);
