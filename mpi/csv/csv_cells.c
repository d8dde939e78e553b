#include "mpi/csv/csv_cells.h"

#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/readings/clocks.h"
#include "src/schema/names.h"

#include <inttypes.h>

enum { ORDERS = 3 };

static gs_status refuse_cell(gs_csv *csv, const char *place, int64_t column, const char *name,
                             gs_cell cell, const char *complaint, gs_error *error) {
    name = *name ? gs_format(csv->pool, " (%s)", gs_cell_excerpt(csv->pool, gs_cell_of(name))) : "";
    return GS_FAIL(error, "%s, column %" PRId64 "%s: '%s' %s", place, column + 1, name,
                   gs_cell_excerpt(csv->pool, cell), complaint);
}

gs_status gs_csv_refuse(gs_csv *csv, int64_t column, const char *complaint, gs_error *error) {
    return refuse_cell(csv, gs_csv_locate(csv->pool, csv, gs_csv_origin(csv)), column,
                       csv->files[csv->current].header.columns[column].name, csv->row.cells[column],
                       complaint, error);
}

static gs_parse_result parse_number(const gs_csv *csv, int64_t column, double *value) {
    return gs_parse_number(csv->row.cells[column], csv->files[csv->current].header.decimal, value);
}

gs_status gs_csv_refuse_number(gs_csv *csv, int64_t column, gs_error *error) {
    const gs_parse_result result = parse_number(csv, column, &(double){0});
    return gs_csv_refuse(csv, column,
                         result == GS_MALFORMED
                             ? "is not a number; correct it, or leave it empty if it is missing"
                         : result == GS_AMBIGUOUS
                             ? "is ambiguous; name the decimal mark with --decimal point or comma"
                             : "is too large a number; correct it, or leave it empty",
                         error);
}

gs_status gs_csv_number(gs_csv *csv, int64_t column, double *value, gs_error *error) {
    return parse_number(csv, column, value) == GS_PARSED ? GS_OK
                                                         : gs_csv_refuse_number(csv, column, error);
}

static const char *time_complaint(gs_csv *csv, gs_cell text, gs_parse_result result) {
    if (result == GS_MALFORMED)
        return "is not a date; write it as 2014-01-31 or 2014-01-31 08:30";
    if (result == GS_AMBIGUOUS)
        return "is ambiguous, and no other date shows whether the day or the month comes first; "
               "give --date-order dmy, mdy or ymd";
    if (!gs_date_orders(text))
        return gs_format(csv->pool, "is not a day of the years %d to %d; correct it", GS_FIRST_YEAR,
                         GS_LAST_YEAR);
    return csv->options->date_order == GS_UNSET
               ? "has its day and month in another order than the other dates; correct it"
               : "is not a date in the order that --date-order gives";
}

static void note_spelling(gs_csv *csv, const gs_moment *moment) {
    if (moment->short_month) {
        const gs_date date = gs_time_date(moment->time);
        csv->seen.short_months[gs_min(date.year, GS_LAST_YEAR) - GS_FIRST_YEAR] |=
            1u << (date.month - 1);
    }
    if (moment->time % GS_DAY)
        *(moment->has_offset && !moment->offset_minutes ? &csv->seen.in_utc
                                                        : &csv->seen.elsewhere) = true;
}

// False if that takes it out of range.
static bool move_to_clock(gs_csv *csv, gs_moment *moment) {
    note_spelling(csv, moment);
    const int64_t instant = moment->time - 60L * moment->offset_minutes;
    if (moment->has_offset && (csv->zone || csv->to_utc))
        gs_move_to_clock(moment, csv->to_utc ? 0 : gs_zone_offset(csv->zone, instant));
    return moment->time >= 0;
}

gs_status gs_csv_written_time(gs_csv *csv, int64_t column, gs_cell text, gs_moment *moment,
                              gs_error *error) {
    const gs_parse_result result =
        gs_parse_time(text, csv->files[csv->current].date_orders, moment);
    if (result == GS_PARSED)
        return GS_OK;
    return refuse_cell(csv, gs_csv_locate(csv->pool, csv, gs_csv_origin(csv)), column,
                       csv->files[csv->current].header.columns[column].name, text,
                       time_complaint(csv, text, result), error);
}

gs_status gs_csv_move_to_clock(gs_csv *csv, int64_t column, gs_moment *moment, gs_error *error) {
    return move_to_clock(csv, moment)
               ? GS_OK
               : gs_csv_refuse(csv, column, "lies before 1970; correct it", error);
}

gs_status gs_csv_time(gs_csv *csv, int64_t column, gs_cell text, gs_moment *moment,
                      gs_error *error) {
    GS_TRY(gs_csv_written_time(csv, column, text, moment, error));
    return gs_csv_move_to_clock(csv, column, moment, error);
}

gs_status gs_csv_header_time(gs_csv *csv, int64_t file, int64_t column, gs_moment *moment,
                             gs_error *error) {
    const gs_cell name = gs_date_in_name(csv->files[file].header.columns[column].name);
    gs_parse_result result = gs_parse_time(name, csv->files[file].date_orders, moment);
    result = result == GS_PARSED && !move_to_clock(csv, moment) ? GS_OUT_OF_RANGE : result;
    return result == GS_PARSED ? GS_OK
                               : refuse_cell(csv, gs_csv_locate_header(csv, file), column, "", name,
                                             time_complaint(csv, name, result), error);
}

gs_status gs_csv_label(gs_csv *csv, int64_t column, int8_t *label, gs_error *error) {
    if (gs_parse_label(csv->row.cells[column], label))
        return GS_OK;
    return gs_csv_refuse(csv, column,
                         "is not a label; write 1 for theft, 0 for honest and nothing for unknown, "
                         "or name another column (or none) with --label-column",
                         error);
}

// Such as 8.71687E+17.
static bool is_rounded_number(gs_cell cell) {
    return cell.size > 6 && cell.text[cell.size - 3] == '+' && strchr(".,", cell.text[1]) &&
           gs_is_number(cell);
}

gs_status gs_csv_id(gs_csv *csv, int64_t column, gs_cell *id, gs_error *error) {
    *id = gs_cell_unguarded(csv->row.cells[column]);
    if (is_rounded_number(*id))
        return gs_csv_refuse(csv, column,
                             "is an ID that a spreadsheet has rounded, so meters may share it; "
                             "use the export as it was, or save the column as text",
                             error);
    if (id->size && id->size < GS_ID_BYTES)
        return GS_OK;
    const char *complaint =
        id->size
            ? gs_format(csv->pool, "is too long for an ID: the limit is %d bytes", GS_ID_BYTES - 1)
            : "is empty, but every row needs its meter's ID";
    return gs_csv_refuse(csv, column, complaint, error);
}

// A date that fits none of the orders left says nothing here. It is refused when it is read.
static unsigned narrow(unsigned orders, unsigned possible) {
    return orders & possible ? orders & possible : orders;
}

static gs_status narrow_file(gs_csv *csv, int64_t f, int64_t column, gs_error *error) {
    gs_csv_file *file = &csv->files[f];
    unsigned *orders = &file->date_orders;
    if (column < 0 && f > csv->first_own && gs_csv_has_columns_before(csv, f)) {
        *orders = file[-1].date_orders;
        return GS_OK;
    }
    for (int64_t i = 0; column < 0 && i < file->header.count; i++)
        *orders = narrow(*orders, gs_date_orders(gs_date_in_name(file->header.columns[i].name)));
    if (column < 0 || !file->header.columns[column].dates_need_order)
        return GS_OK;
    gs_csv_restart(csv, f);
    for (bool found; *orders & (*orders - 1);) {
        GS_TRY(gs_csv_next(csv, &found, error));
        if (!found || csv->current != f)
            break;
        gs_cell from, until;
        const bool is_range = file->header.columns[column].ranges &&
                              gs_split_range(csv->row.cells[column], &from, &until);
        *orders = narrow(*orders, gs_date_orders(is_range ? from : csv->row.cells[column]));
    }
    return GS_OK;
}

gs_status gs_csv_settle_dates(gs_job *job, gs_csv *csv, const int64_t *column) {
    GS_SCRATCH(scratch);
    int32_t(*ruled_out)[ORDERS] = gs_alloc(scratch, csv->file_count, sizeof *ruled_out);
    gs_status status = GS_OK;
    for (int64_t f = csv->first_own; f < csv->end_own && status == GS_OK; f++) {
        status = narrow_file(csv, f, column[f], &job->error);
        for (int order = 0; order < ORDERS; order++)
            ruled_out[f][order] = !(csv->files[f].date_orders >> order & 1);
    }
    gs_csv_restart(csv, 0);
    GS_TRY(gs_job_agree(job, status));
    gs_sum_i32(job->comm, *ruled_out, csv->file_count * ORDERS);
    unsigned common = GS_ANY_ORDER;
    for (int64_t f = 0; f < csv->file_count; f++) {
        unsigned left = 0;
        for (int order = 0; order < ORDERS; order++)
            left |= (unsigned)!ruled_out[f][order] << order;
        common &= csv->files[f].date_orders = left ? left : GS_DMY;
    }
    for (int64_t f = 0; f < csv->file_count; f++)
        csv->files[f].date_orders = narrow(csv->files[f].date_orders, common);
    return GS_OK;
}

// If Jan-24 is really a day, reading such dates as months gives a calendar with holes, or one
// with more different years than months.
static bool are_days(const int64_t *seen, int64_t count) {
    int64_t first = -1, last = -1, filled = 0, years = 0;
    unsigned months = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!seen[i])
            continue;
        years += first < 0 || i / 12 != last / 12;
        months |= 1u << i % 12;
        first = first < 0 ? i : first;
        last = i;
        filled++;
    }
    return years > 1 &&
           (10 * filled < 9 * (last + 1 - first) || years > __builtin_popcount(months));
}

gs_status gs_csv_check_short_months(gs_job *job, const gs_csv *csv, const char *name) {
    int64_t seen[12 * GS_COUNT(csv->seen.short_months)];
    for (int i = 0; i < GS_COUNT(seen); i++)
        seen[i] = csv->seen.short_months[i / 12] >> i % 12 & 1;
    gs_max_i64(job->comm, seen, GS_COUNT(seen));
    if (!are_days(seen, GS_COUNT(seen)))
        return GS_OK;
    return GS_FAIL(&job->error,
                   "%s: its dates such as Jan-24 seem to be days without a year; "
                   "write days as 2014-01-24, and months as 2024-01",
                   name);
}

void gs_csv_note_utc(gs_job *job, const gs_csv *csv, const char *name) {
    const bool in_utc = gs_any(job->comm, csv->seen.in_utc);
    if (!gs_any(job->comm, csv->seen.elsewhere) && in_utc && !csv->options->time_zone)
        gs_say(job,
               "%s: its times are in UTC, and so are its days; for local days, give --time-zone",
               name);
}

void gs_csv_note_odd_rows(gs_job *job, const gs_csv *csv) {
    int64_t first[] = {csv->seen.cut_file, csv->seen.total_file};
    gs_min_i64(job->comm, first, GS_COUNT(first));
    if (first[0] < csv->file_count)
        gs_say(job,
               "%s: its last row has no line end; if the file was cut short, so may its last "
               "number be",
               csv->files[first[0]].path);
    if (first[1] < csv->file_count)
        gs_say(job,
               "%s: remarks, and rows that start with a word such as Total or Mean, are not used",
               csv->files[first[1]].path);
}
