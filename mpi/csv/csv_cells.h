// The cells of a CSV reader's current row. A bad one gets a message with its file, line and column.
#pragma once

#include "mpi/csv/csv.h"
#include "src/text/date.h"

// Collective. Narrows each file's date orders by its dates: those in `column[file]`, or in the
// header where that is -1. Files that leave the order open follow the others.
gs_status gs_csv_settle_dates(gs_job *job, gs_csv *csv, const int64_t *column);
// Collective, after the last time was parsed. Refuses days such as 24-Jan that passed for months.
// Only readings show this, since they fill their months.
gs_status gs_csv_check_short_months(gs_job *job, const gs_csv *csv, const char *name);
// The same. Says so if all times were in UTC.
void gs_csv_note_utc(gs_job *job, const gs_csv *csv, const char *name);

// The same. Says so if a file may have been cut short within its last number, and if rows of
// totals were passed over.
void gs_csv_note_odd_rows(gs_job *job, const gs_csv *csv);

// The rest is not collective.

// Fails with "PLACE, column N (NAME): 'CELL' COMPLAINT".
gs_status gs_csv_refuse(gs_csv *csv, int64_t column, const char *complaint, gs_error *error);

// The same for a cell that did not parse as a number, with the reason.
gs_status gs_csv_refuse_number(gs_csv *csv, int64_t column, gs_error *error);

// NaN for a blank cell.
gs_status gs_csv_number(gs_csv *csv, int64_t column, double *value, gs_error *error);
// `text` is that of the column, or was made from it.
gs_status gs_csv_time(gs_csv *csv, int64_t column, gs_cell text, gs_moment *moment,
                      gs_error *error);
// Its two halves: the time as it is written, and its move to the clock of --time-zone.
gs_status gs_csv_written_time(gs_csv *csv, int64_t column, gs_cell text, gs_moment *moment,
                              gs_error *error);
gs_status gs_csv_move_to_clock(gs_csv *csv, int64_t column, gs_moment *moment, gs_error *error);
// The time that names a column of a file.
gs_status gs_csv_header_time(gs_csv *csv, int64_t file, int64_t column, gs_moment *moment,
                             gs_error *error);
gs_status gs_csv_label(gs_csv *csv, int64_t column, int8_t *label, gs_error *error);
// Neither empty nor too long for a gs_meter.
gs_status gs_csv_id(gs_csv *csv, int64_t column, gs_cell *id, gs_error *error);
