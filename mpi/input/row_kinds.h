// What a row's filters, unit, multiplier and count say of its readings. Not collective.
#pragma once

#include "mpi/input/meter_files.h"

typedef enum { GS_ROW_KEPT, GS_ROW_MISSING, GS_ROW_LEFT_OUT } gs_row_verdict;

typedef struct {
    gs_row_verdict verdict;
    gs_form terms; // the file's form, with the row's unit, multiplier and count
} gs_row_kind;

// The columns that decide it. `columns` has room for GS_KIND_COLUMNS. Returns their number.
enum { GS_KIND_COLUMNS = 2 * GS_MOST_ITEMS + 3 };
int gs_kind_columns(const gs_layout *layout, int64_t *columns);

// Gives `terms` the current row's unit, if it has one, and multiplies it by the row's multiplier.
gs_status gs_read_row_scale(gs_csv *csv, const gs_layout *layout, gs_form *terms, gs_error *error);

// Of the current row.
gs_status gs_read_row_kind(const gs_meter_files *input, gs_row_kind *kind, gs_error *error);

// The position of a form with the unit, multiplier and count of `terms`.
uint32_t gs_form_with_terms(gs_forms *forms, uint32_t form, const gs_form *terms);

// What a reading that is marked as missing becomes. Only if rows are added or replaced does it
// matter that it is not merely blank.
static inline double gs_marked_missing(const gs_meter_files *input) {
    return input->csv->options->repeats == GS_REFUSE_REPEATS ? NAN : GS_VOID;
}
