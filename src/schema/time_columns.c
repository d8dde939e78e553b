// Finds the columns of a reading's start and end. Each is a date, perhaps with a time of day in a
// column of its own.
#include "src/schema/role_search.h"

// DATE[,TIME], unless a column's own name has the comma.
static gs_status assign_pair(const gs_role_search *in, gs_role role, const char *option,
                             const char *text) {
    const char *comma = text && !gs_header_has(in->header, text) ? strrchr(text, ',') : NULL;
    if (!comma)
        return gs_assign_chosen(in, role, option, text);
    GS_TRY(
        gs_assign_chosen(in, role, option, gs_cell_copy(in->pool, (gs_cell){text, comma - text})));
    return gs_assign_chosen(in, role + 1, option, comma + 1);
}

gs_status gs_assign_chosen_times(const gs_role_search *in) {
    int64_t *column = in->layout->column;
    GS_TRY(assign_pair(in, GS_ROLE_TIME, "time-column", in->options->time_column));
    // The end may share the start's date: --time-column day,from --end-column day,to.
    if (column[GS_ROLE_TIME] >= 0)
        in->taken[column[GS_ROLE_TIME]] = false;
    GS_TRY(assign_pair(in, GS_ROLE_END, "end-column", in->options->end_column));
    if (column[GS_ROLE_TIME] >= 0)
        in->taken[column[GS_ROLE_TIME]] = true;
    if (column[GS_ROLE_END] < 0)
        return GS_OK;
    if (column[GS_ROLE_END_CLOCK] < 0 && gs_holds_clocks(gs_column_at(in, column[GS_ROLE_END]))) {
        column[GS_ROLE_END_CLOCK] = column[GS_ROLE_END];
        column[GS_ROLE_END] = -1;
    }
    column[GS_ROLE_END] = column[GS_ROLE_END] == column[GS_ROLE_TIME] ? -1 : column[GS_ROLE_END];
    return GS_OK;
}

static int64_t only(gs_selection some) {
    return some.count == 1 ? *some.columns : -1;
}

static bool names_a_time_of_day(const gs_column *column) {
    return gs_names_a_start(column) ||
           gs_is_called(column, GS_TIME_NAMES "|hour|clock|interval|timeofday|时刻");
}

static bool takes_an_end(const gs_role_search *in) {
    return !in->options->end_column && in->layout->stamps != GS_END_STAMPS;
}

static gs_status assign_clocks(const gs_role_search *in) {
    const gs_selection clocks = gs_spare(in, gs_holds_clocks);
    const int64_t end = only(gs_narrow(in, clocks, gs_names_an_end));
    if (in->layout->stamps == GS_END_STAMPS)
        gs_assign(in, GS_ROLE_CLOCK, end);
    GS_TRY(gs_assign_only(in, GS_ROLE_CLOCK, gs_narrow(in, clocks, names_a_time_of_day),
                          "time-column"));
    if (takes_an_end(in))
        gs_assign(in, GS_ROLE_END_CLOCK, end);
    return GS_OK;
}

// A feature may be called "month" or "time", so a column of numbers must hold dates throughout.
static int64_t time_by_name(const gs_role_search *in) {
    const int64_t found = gs_spare_by_name(in, GS_TIME_NAMES);
    const gs_column *named = found < 0 ? NULL : gs_column_at(in, found);
    return named && named->numbers == named->filled && 2 * named->dates < named->filled ? -1
                                                                                        : found;
}

// Small numbers pass for a spreadsheet's days, so "start_reading" must not count.
static bool holds_plain_dates(const gs_column *column) {
    return gs_holds_dates(column) ||
           (gs_may_hold_dates(column) &&
            (gs_name_has_word(column->name, "time|date|timestamp|datetime|ts|at|interval|period") ||
             gs_is_called(column, "start|end|from|to|starttime|endtime|startdate|enddate")));
}

// Beside a column with a usual name, start_date and end_date may be those of a contract.
static gs_status assign_dates(const gs_role_search *in) {
    const int64_t *column = in->layout->column;
    const gs_selection dates = gs_spare(in, holds_plain_dates);
    const int64_t start = only(gs_narrow(in, dates, gs_names_a_start));
    const int64_t end = only(gs_narrow(in, dates, gs_names_an_end)), named = time_by_name(in);
    const bool has_end = end >= 0 || column[GS_ROLE_END] >= 0;
    if (start >= 0 && has_end &&
        (named < 0 || in->options->end_column ||
         gs_name_has_word(gs_column_at(in, start)->name,
                          "period|interval|bill|billing|usage|read")))
        gs_assign(in, GS_ROLE_TIME, in->layout->stamps == GS_END_STAMPS && end >= 0 ? end : start);
    // A full time says more than the bare date beside it.
    if (start < 0 && end >= 0 && named >= 0 && gs_holds_dates(gs_column_at(in, named)) &&
        !gs_column_at(in, named)->colons && gs_column_at(in, end)->colons &&
        column[GS_ROLE_CLOCK] < 0)
        gs_assign(in, GS_ROLE_TIME, end);
    gs_assign(in, GS_ROLE_TIME,
              named == start && end >= 0 && in->layout->stamps == GS_END_STAMPS ? end : named);
    if (column[GS_ROLE_END] < 0)
        GS_TRY(gs_assign_only(in, GS_ROLE_TIME, gs_spare(in, gs_holds_dates), "time-column"));
    if (column[GS_ROLE_TIME] < 0 || end < 0 || in->taken[end] || !takes_an_end(in))
        return GS_OK;
    if (gs_names_a_start(gs_column_at(in, column[GS_ROLE_TIME])) ||
        gs_is_called(gs_column_at(in, end), "end|endtime|intervalend|periodend"))
        gs_assign(in, GS_ROLE_END, end);
    return GS_OK;
}

// An end without a start is a time with --stamps end. But "month_end" and "week ending" name the
// last day of their period.
static void settle_stamps(const gs_role_search *in) {
    gs_layout *layout = in->layout;
    int64_t *column = layout->column;
    if (column[GS_ROLE_TIME] < 0 && column[GS_ROLE_END] >= 0) {
        column[GS_ROLE_TIME] = column[GS_ROLE_END];
        column[GS_ROLE_END] = -1;
        layout->stamps = GS_END_STAMPS;
    }
    if (column[GS_ROLE_TIME] < 0)
        return;
    const gs_column *time = gs_column_at(in, column[GS_ROLE_TIME]);
    if (column[GS_ROLE_CLOCK] < 0 && column[GS_ROLE_END] < 0 && column[GS_ROLE_END_CLOCK] >= 0 &&
        (!time->colons || gs_names_an_end(time))) {
        column[GS_ROLE_CLOCK] = column[GS_ROLE_END_CLOCK];
        column[GS_ROLE_END_CLOCK] = -1;
        layout->stamps = layout->stamps ? layout->stamps : GS_END_STAMPS;
    }
    const bool by_clock = column[GS_ROLE_CLOCK] >= 0;
    const bool names_last_day =
        !by_clock && !time->colons && gs_name_has_word(time->name, "day|week|month|quarter|year");
    if (!layout->stamps && !names_last_day &&
        (gs_names_an_end(time) ||
         (by_clock && gs_names_an_end(gs_column_at(in, column[GS_ROLE_CLOCK])))))
        layout->stamps = GS_END_STAMPS;
    layout->numbered_clock = by_clock && column[GS_ROLE_MINUTE] < 0 &&
                             gs_holds_wholes(gs_column_at(in, column[GS_ROLE_CLOCK]));
}

static int64_t wholes_by_name(const gs_role_search *in, const char *names) {
    const int64_t found = gs_spare_by_name(in, names);
    return found >= 0 && gs_holds_wholes(gs_column_at(in, found)) ? found : -1;
}

static bool names_readings(const gs_column *column) {
    return gs_has_value_name(column) || column->unit;
}

// A table of features has one row for each ID.
static bool may_be_features(const gs_role_search *in) {
    const int64_t *column = in->layout->column;
    const gs_column *id = column[GS_ROLE_ID] < 0 ? NULL : gs_column_at(in, column[GS_ROLE_ID]);
    if (id && 2 * id->distinct <= id->filled)
        return false;
    return column[GS_ROLE_LABEL] >= 0 || !gs_spare(in, gs_has_value_name).count;
}

void gs_assign_date_parts(const gs_role_search *in, bool sure) {
    const int64_t year = gs_spare_by_name(in, "year|yr|jahr|jaar|año|ano|anno|année|annee|年|年份");
    const int64_t month = gs_spare_by_name(in, "month|mon|monat|maand|mes|mese|mois|月|月份");
    if (year < 0 || month < 0 || !gs_column_at(in, year)->numbers ||
        in->layout->column[GS_ROLE_TIME] >= 0 || in->layout->column[GS_ROLE_END] >= 0 ||
        gs_spare(in, holds_plain_dates).count || gs_column_at(in, month)->dates ||
        (!sure && (may_be_features(in) || !gs_spare(in, names_readings).count)))
        return;
    gs_assign(in, GS_ROLE_TIME, year);
    gs_assign(in, GS_ROLE_MONTH, month);
    gs_assign(in, GS_ROLE_DAY, wholes_by_name(in, "day|dayofmonth|tag|dag|día|dia|giorno|jour|日"));
}

gs_status gs_assign_times(const gs_role_search *in) {
    GS_TRY(assign_clocks(in));
    if (in->layout->column[GS_ROLE_MONTH] < 0)
        GS_TRY(assign_dates(in));
    settle_stamps(in);
    return GS_OK;
}

static bool numbers_parts_of_days(const gs_column *column) {
    return gs_holds_wholes(column) &&
           gs_is_called(column, "hour|hr|hourending|hourbeginning|settlementperiod|halfhour|小时");
}

static bool may_be_time_of_day(const gs_column *column) {
    return (gs_holds_clocks(column) && column->distinct > 1) ||
           (gs_holds_wholes(column) &&
            gs_is_called(column, "period|interval|slot|hora|stunde|heure"));
}

// Whether the sample must hold several rows for one meter and day.
static bool days_repeat(const gs_role_search *in, const gs_column *dates) {
    const int64_t id = in->layout->column[GS_ROLE_ID];
    return 4 * dates->distinct * (id < 0 ? 1 : gs_column_at(in, id)->distinct) <= dates->filled;
}

void gs_assign_late_clock(const gs_role_search *in) {
    const gs_column *time = gs_column_at(in, in->layout->column[GS_ROLE_TIME]);
    if (gs_holds_text(time) ? time->colons : time->with_clocks)
        return;
    gs_assign(in, GS_ROLE_CLOCK, only(gs_spare(in, numbers_parts_of_days)));
    if (in->layout->column[GS_ROLE_DAY] >= 0 || days_repeat(in, time))
        gs_assign(in, GS_ROLE_CLOCK, only(gs_spare(in, may_be_time_of_day)));
    const int64_t clock = in->layout->column[GS_ROLE_CLOCK];
    if (clock >= 0 && gs_holds_wholes(gs_column_at(in, clock)) &&
        gs_is_called(gs_column_at(in, clock), "hour|hr|hora|stunde|heure|小时"))
        gs_assign(in, GS_ROLE_MINUTE, wholes_by_name(in, "minute|min|minuto|分钟"));
    settle_stamps(in);
}

static bool holds_only_utc(const gs_column *column) {
    return gs_is_called(column, "timezone|tz|zone") && column->distinct == 1 &&
           gs_names_utc(column->example);
}

// The date of a row for a whole day is no instant, and so cannot move to another clock.
bool gs_times_are_in_utc(const gs_role_search *in) {
    const gs_layout *layout = in->layout;
    bool named = false, is_local = false;
    for (gs_role role = GS_ROLE_TIME; role <= GS_ROLE_CLOCK; role++) {
        const char *name =
            layout->column[role] < 0 ? "" : gs_column_at(in, layout->column[role])->name;
        named |= gs_names_utc(name);
        is_local |= gs_name_has_word(name, "local");
    }
    return layout->kind != GS_DAYS &&
           (named ||
            (!is_local && (in->header->title.names_utc || gs_spare(in, holds_only_utc).count)));
}
