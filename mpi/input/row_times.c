#include "mpi/input/row_times.h"

#include "mpi/csv/csv_runs.h"
#include "src/base/numeric.h"
#include "src/readings/steps.h"
#include "src/schema/column_tests.h"

#include <stdio.h>

enum { HOURS = 24, CER_PARTS = 48, CER_DAY = 100, CER_DAY_BEFORE_FIRST = 14244 };

// Of a column of numbers. All members are int64_t, and merge by their maximum.
typedef struct {
    int64_t any, negated_least, most, most_on_short_days;
} number_range;

typedef struct {
    gs_meter_files *input;
    number_range range;
} number_scan;

// The CER trial's code 19503 is the third half-hour of day 195, where day 1 is 1 January 2009.
static int64_t day_of_code(int64_t code) {
    return (CER_DAY_BEFORE_FIRST + code / CER_DAY) * GS_DAY;
}

typedef struct {
    char text[64];
} joined_date;

// A row's date, also if the year, the month and perhaps the day have columns of their own.
static gs_cell join_date(const gs_layout *layout, const gs_cell *cells, joined_date *room) {
    enum { LONGEST_PART = 16 };
    if (layout->column[GS_ROLE_MONTH] < 0)
        return cells[layout->column[GS_ROLE_TIME]];
    const gs_role roles[] = {GS_ROLE_TIME, GS_ROLE_MONTH, GS_ROLE_DAY};
    int size = 0;
    for (int i = 0; i < GS_COUNT(roles) && layout->column[roles[i]] >= 0; i++) {
        const gs_cell part = cells[layout->column[roles[i]]];
        // With its century, the year cannot be taken for a day.
        const char *century = part.size != 2 ? "" : *part.text >= '7' ? "19" : "20";
        size += snprintf(room->text + size, sizeof room->text - (size_t)size, "%s%.*s",
                         i ? "-" : century, (int)gs_min(part.size, LONGEST_PART), part.text);
    }
    return (gs_cell){room->text, size};
}

static void note_number(void *self, const gs_cell *cells) {
    number_scan *scan = self;
    const gs_csv *csv = scan->input->csv;
    const gs_layout *layout = &gs_current_file(scan->input)->layout;
    const int64_t code = gs_cell_whole(cells[layout->column[GS_ROLE_CLOCK]]);
    const int64_t number = layout->kind == GS_CER ? code % CER_DAY : code;
    number_range *range = &scan->range;
    if (code < 0 || (layout->kind == GS_CER && number > CER_PARTS))
        return;
    range->negated_least = gs_max(range->negated_least, -number);
    range->most = gs_max(range->most, number);
    // Only the last hour's numbers tell how a short day is counted.
    if (!csv->zone || number <= range->most_on_short_days || number < range->most * 11 / 12)
        return;
    gs_moment day = {.time = layout->kind == GS_CER ? day_of_code(code) : 0};
    if (layout->kind != GS_CER)
        gs_parse_time(join_date(layout, cells, &(joined_date){{0}}),
                      csv->files[csv->current].date_orders, &day);
    if (gs_length_of_day(csv->zone, day.time) < GS_DAY)
        range->most_on_short_days = number;
}

static gs_status scan_numbers(number_scan *scan, gs_error *error) {
    gs_csv *csv = scan->input->csv;
    for (int64_t f = csv->first_own; f < csv->end_own; f++)
        if (scan->input->files[f].layout.numbered_clock) {
            scan->range.any = true;
            GS_TRY(gs_csv_scan_file(csv, f, note_number, scan, error));
        }
    return GS_OK;
}

// If the column holds neither 0 nor 24, hours are taken to count from 0, as on a clock.
gs_status gs_find_numbering(gs_job *job, gs_meter_files *input) {
    static const int64_t parts_of_days[] = {24, 48, 96, 144, 288};
    number_scan scan = {input, {.negated_least = INT64_MIN}};
    GS_TRY(gs_job_agree(job, scan_numbers(&scan, &job->error)));
    number_range *range = &scan.range;
    gs_max_i64(job->comm, (int64_t *)range, sizeof *range / sizeof(int64_t));
    const bool is_cer = input->files[0].layout.kind == GS_CER;
    int64_t parts = is_cer ? CER_PARTS : 0;
    for (int i = 0; i < GS_COUNT(parts_of_days) && !parts; i++)
        parts = range->most <= parts_of_days[i] * (HOURS + 1) / HOURS ? parts_of_days[i] : 0;
    const bool from_one =
        is_cer || (range->negated_least &&
                   (range->most >= HOURS || input->files[0].layout.stamps == GS_END_STAMPS));
    input->numbering = (gs_numbering){
        .first = from_one,
        .seconds = parts ? GS_DAY / parts : 0,
        .runs_on_long_days = is_cer || range->most - from_one >= parts,
        .runs_on_short_days = range->most_on_short_days - from_one < parts - parts / HOURS};
    return GS_OK;
}

// `seconds` count from midnight: those that have passed if the count runs on, and else the clock's.
static gs_moment moment_in_day(const gs_zone *zone, int64_t midnight, int64_t seconds,
                               bool runs_on) {
    return runs_on ? gs_moment_into_day(zone, midnight, seconds)
                   : (gs_moment){.time = midnight + seconds, .has_clock = true};
}

static gs_status refuse_long_day(gs_csv *csv, int64_t column, gs_error *error) {
    return gs_csv_refuse(csv, column,
                         csv->zone ? "lies beyond the end of its day, in the zone of --time-zone"
                                   : "lies beyond the 24th hour of its day; if clocks went back "
                                     "then, give --time-zone, such as Europe/Madrid",
                         error);
}

// Parts that count from 1 are intervals, and a register is read at the end of its part.
static gs_status read_numbered_time(const gs_meter_files *input, int64_t midnight, int64_t number,
                                    gs_row_time *found, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_layout *layout = &gs_current_file(input)->layout;
    const gs_numbering *numbering = &input->numbering;
    gs_time_rules rules = gs_time_rules_of(input, csv->current);
    const int64_t length = gs_length_of_day(csv->zone, midnight);
    const bool runs_on = length > GS_DAY ? numbering->runs_on_long_days
                                         : length < GS_DAY && numbering->runs_on_short_days;
    const int64_t seconds = (number - numbering->first) * numbering->seconds;
    if (numbering->first && (seconds < 0 || seconds >= (runs_on ? length : GS_DAY))) {
        found->time = -1;
        return layout->kind == GS_CER ? GS_OK
                                      : refuse_long_day(csv, layout->column[GS_ROLE_CLOCK], error);
    }
    const bool at_end = numbering->first && rules.cumulative;
    found->written =
        moment_in_day(csv->zone, midnight, seconds + at_end * numbering->seconds, runs_on);
    rules.stamps = numbering->first ? GS_START_STAMPS : rules.stamps;
    found->time = gs_read_stamp(&rules, found->written, &found->form);
    found->form.seconds = numbering->first && !at_end ? (uint32_t)numbering->seconds : 0;
    return GS_OK;
}

static gs_status read_number(gs_csv *csv, int64_t column, int64_t most, int64_t *number,
                             gs_error *error) {
    *number = gs_cell_whole(csv->row.cells[column]);
    return *number >= 0 && *number <= most
               ? GS_OK
               : gs_csv_refuse(csv, column, "is not the number of a part of the day", error);
}

// A cell, or the two halves of a range. `until` is empty for any other cell.
static gs_cell cell_of_time(const gs_csv *csv, int64_t column, gs_cell *until) {
    gs_cell from = csv->row.cells[column];
    const gs_column *about = &csv->files[csv->current].header.columns[column];
    if (2 * about->ranges > about->filled && !gs_split_range(csv->row.cells[column], &from, until))
        *until = (gs_cell){0}, from = csv->row.cells[column];
    return from;
}

static gs_status read_clock(gs_csv *csv, int64_t column, gs_cell text, gs_moment *clock,
                            gs_error *error) {
    // Spreadsheets drop the leading zeros of 0030.
    const int64_t packed = gs_cell_whole(text);
    if (packed >= 0 && packed <= 2400 && packed % 100 < 60 && text.size <= 4)
        *clock = (gs_moment){.time = packed / 100 * GS_HOUR + packed % 100 * 60, .has_clock = true};
    else if (!gs_parse_clock(text, clock))
        return gs_csv_refuse(csv, column, "is not a time of day; write it as 08:30", error);
    return GS_OK;
}

static gs_status read_hour_and_minute(gs_csv *csv, const int64_t *column, gs_moment *clock,
                                      gs_error *error) {
    int64_t hour, minute;
    GS_TRY(read_number(csv, column[GS_ROLE_CLOCK], HOURS, &hour, error));
    GS_TRY(read_number(csv, column[GS_ROLE_MINUTE], 60, &minute, error));
    *clock = (gs_moment){.time = hour * GS_HOUR + minute * GS_MINUTE, .has_clock = true};
    return GS_OK;
}

// A date with the time of day in its own column, if there is one. `until` is as for cell_of_time.
static gs_status read_moment(const gs_meter_files *input, int64_t date, int64_t clock, bool is_end,
                             gs_moment *moment, gs_cell *until, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_layout *layout = &gs_current_file(input)->layout;
    joined_date room;
    const gs_cell text = layout->column[GS_ROLE_MONTH] >= 0
                             ? join_date(layout, csv->row.cells, &room)
                             : cell_of_time(csv, date, until);
    GS_TRY(gs_csv_written_time(csv, date, text, moment, error));
    if (clock < 0)
        return GS_OK;
    const int64_t midnight = moment->time - moment->time % GS_DAY;
    GS_TRY(layout->column[GS_ROLE_MINUTE] >= 0 && clock == layout->column[GS_ROLE_CLOCK]
               ? read_hour_and_minute(csv, layout->column, moment, error)
               : read_clock(csv, clock, cell_of_time(csv, clock, until), moment, error));
    const bool at_day_end =
        is_end && !moment->time && csv->files[csv->current].header.columns[clock].midnight_ends_day;
    moment->time += midnight + (at_day_end ? GS_DAY : 0);
    return GS_OK;
}

static gs_status read_interval(const gs_meter_files *input, gs_moment start, gs_cell until,
                               gs_row_time *found, gs_error *error) {
    gs_csv *csv = input->csv;
    const int64_t *column = gs_current_file(input)->layout.column;
    const int64_t date = column[GS_ROLE_END], clock = column[GS_ROLE_END_CLOCK];
    const int64_t blamed = date >= 0 ? date
                           : clock >= 0
                               ? clock
                               : column[column[GS_ROLE_CLOCK] >= 0 ? GS_ROLE_CLOCK : GS_ROLE_TIME];
    const bool is_clock = date < 0 && (clock >= 0 || gs_is_clock(until));
    gs_moment end;
    if (date >= 0)
        GS_TRY(read_moment(input, date, clock, true, &end, &until, error));
    else if (is_clock)
        GS_TRY(read_clock(csv, blamed, clock >= 0 ? csv->row.cells[clock] : until, &end, error));
    else
        GS_TRY(gs_csv_written_time(csv, blamed, until, &end, error));
    // An end without an offset is on the start's clock, wherever that has been moved to.
    if (start.has_offset && !end.has_offset)
        end.has_offset = true, end.offset_minutes = start.offset_minutes;
    end.time += is_clock ? start.time - start.time % GS_DAY : 0;
    GS_TRY(gs_csv_move_to_clock(csv, blamed, &end, error));
    end.time %= is_clock ? GS_DAY : INT64_MAX;
    const gs_time_rules rules = gs_time_rules_of(input, csv->current);
    found->time = gs_read_interval(&rules, found->written, end, is_clock, &found->form);
    return found->time >= 0 ? GS_OK
                            : gs_csv_refuse(csv, blamed,
                                            "does not lie within 10 years after the start; correct "
                                            "it, or give --ignore-columns if the column holds no "
                                            "ends of readings",
                                            error);
}

gs_status gs_read_row_time(const gs_meter_files *input, gs_row_time *found, gs_error *error) {
    enum { MOST_CODE = 999999, MOST_NUMBER = 300 };
    gs_csv *csv = input->csv;
    const gs_meter_file *file = gs_current_file(input);
    const int64_t *column = file->layout.column;
    *found = (gs_row_time){.form = file->form};
    int64_t number;
    if (file->layout.kind == GS_CER) {
        GS_TRY(read_number(csv, column[GS_ROLE_CLOCK], MOST_CODE, &number, error));
        return read_numbered_time(input, day_of_code(number), number % CER_DAY, found, error);
    }
    const bool numbered = file->layout.numbered_clock && input->numbering.seconds;
    gs_moment start;
    gs_cell until = {0};
    GS_TRY(read_moment(input, column[GS_ROLE_TIME], numbered ? -1 : column[GS_ROLE_CLOCK],
                       file->layout.stamps == GS_END_STAMPS, &start, &until, error));
    if (numbered) {
        GS_TRY(read_number(csv, column[GS_ROLE_CLOCK], MOST_NUMBER, &number, error));
        return read_numbered_time(input, start.time - start.time % GS_DAY, number, found, error);
    }
    start.has_offset |= start.has_clock && file->layout.in_utc;
    found->written = start;
    GS_TRY(gs_csv_move_to_clock(csv, column[GS_ROLE_TIME], &found->written, error));
    if (file->layout.kind == GS_DAYS) {
        found->time = found->written.time;
        return GS_OK;
    }
    if (column[GS_ROLE_END] >= 0 || column[GS_ROLE_END_CLOCK] >= 0 || until.size)
        return read_interval(input, start, until, found, error);
    const gs_time_rules rules = gs_time_rules_of(input, csv->current);
    found->time = gs_max(0, gs_read_stamp(&rules, found->written, &found->form));
    return GS_OK;
}

static bool any_use(const double *values, int64_t first, int64_t end, bool zero_counts) {
    for (int64_t i = first; i < end; i++)
        if (!isnan(values[i]) && (zero_counts || values[i] != 0))
            return true;
    return false;
}

// Numbered columns run on through a change of the clocks if the row has just as many readings as
// the day has parts. Otherwise they follow the clock.
gs_status gs_place_parts_of_day(gs_meter_files *input, gs_reading day, const double *values,
                                gs_reading *readings, int64_t *count, gs_error *error) {
    gs_csv *csv = input->csv;
    const gs_day_block *block = &gs_current_file(input)->layout.day;
    const gs_time_rules rules = gs_time_rules_of(input, csv->current);
    const int64_t seconds = GS_DAY / block->parts, length = gs_length_of_day(csv->zone, day.time);
    const int64_t parts = length / seconds;
    const bool runs_on = block->numbered && length != GS_DAY && parts <= block->count &&
                         (length > GS_DAY ? any_use(values, block->parts, parts, true)
                                          : !any_use(values, parts, block->parts, false));
    *count = runs_on ? parts : block->parts;
    for (int64_t i = *count; i < block->count; i++)
        if (any_use(values, i, i + 1, false))
            return refuse_long_day(csv, block->columns[i], error);
    const gs_form of_day = input->forms.items[day.form];
    for (int64_t i = 0; i < *count; i++) {
        const int64_t into_day = block->first_time + i * seconds;
        if (i && length == GS_DAY) {
            readings[i] = (gs_reading){values[i], (uint32_t)(day.time + into_day), readings->form};
            continue;
        }
        gs_form form = of_day;
        const int64_t time =
            gs_read_stamp(&rules, moment_in_day(csv->zone, day.time, into_day, runs_on), &form);
        readings[i] =
            (gs_reading){values[i], (uint32_t)gs_max(0, time), gs_forms_add(&input->forms, &form)};
    }
    return GS_OK;
}
