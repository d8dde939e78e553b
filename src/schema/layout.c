#include "src/schema/layout.h"

#include "src/base/numeric.h"
#include "src/schema/nem12.h"
#include "src/schema/role_search.h"
#include "src/text/date.h"

#include <inttypes.h>

static bool is_none(const char *option) {
    return option && !strcmp(option, "none");
}

// A "flag" may be a status instead, such as A for actual.
static bool is_label_by_name(const gs_column *column) {
    return gs_has_label_name(column) && !(gs_is_called(column, "flag") && gs_holds_text(column) &&
                                          column->labels < column->filled);
}

static gs_status assign_label(const gs_role_search *in) {
    const char *chosen = in->options->label_column;
    if (is_none(chosen))
        return GS_OK;
    // With a file of labels, the option may be meant for that file.
    if (gs_assign_chosen(in, GS_ROLE_LABEL, "label-column", chosen) != GS_OK &&
        !in->options->labels)
        return GS_FAILED;
    if (in->layout->column[GS_ROLE_LABEL] >= 0)
        return GS_OK;
    gs_selection named = gs_spare(in, is_label_by_name);
    named.count -= named.count == 1 && gs_is_filtered(in->layout, *named.columns) &&
                   gs_is_called(gs_column_at(in, *named.columns), "flag");
    GS_TRY(gs_assign_only(in, GS_ROLE_LABEL, named, "label-column"));
    if (named.count && gs_is_called(gs_column_at(in, *named.columns), "flag"))
        gs_watch_column(in->layout, *named.columns, GS_WATCH_FLAG);
    return gs_assign_only(in, GS_ROLE_LABEL, gs_spare(in, gs_may_be_label), "label-column");
}

static void assign_truth(const gs_role_search *in, gs_role first) {
    for (gs_role role = first; role <= GS_ROLE_STOLEN; role++)
        gs_assign_by_name(in, role);
}

static gs_status finish_wide(const gs_role_search *in) {
    gs_layout *layout = in->layout;
    layout->kind = GS_WIDE;
    layout->cumulative = in->options->cumulative;
    const gs_selection dated = gs_spare(in, gs_is_named_by_date);
    if (!dated.count)
        return GS_FAIL(in->error, "no column is named by a date, as the wide layout needs");
    const bool named_months =
        !gs_is_digit(*gs_date_in_name(gs_column_at(in, *dated.columns)->name).text);
    gs_take_values(
        in, gs_spare(in, named_months ? gs_belongs_among_named_months : gs_belongs_among_dates));
    assign_truth(in, GS_ROLE_AREA);
    GS_TRY(gs_assign_unit_and_multiplier(in));
    if (layout->named_after_file)
        return GS_OK;
    // A first column of dates means that the header's "dates" are really the meters' numbers.
    if (layout->column[GS_ROLE_ID] < 0 && gs_holds_dates(gs_column_at(in, 0)) && !in->taken[0])
        return GS_FAIL(in->error, "no column holds the meter; if each column is one, give --layout "
                                  "meter-columns, and else name it with --id-column");
    const gs_column *first = gs_column_at(in, 0);
    if (layout->column[GS_ROLE_ID] < 0 && first->colons && gs_holds_clocks(first) && !in->taken[0])
        return GS_FAIL(in->error,
                       "its rows seem to be times of day, and its columns days; transpose it, so "
                       "that a row is a day, or name the column of meters with --id-column");
    GS_TRY(gs_assign_only(in, GS_ROLE_ID, gs_spare(in, gs_is_named), "id-column"));
    return gs_assign_only(in, GS_ROLE_ID, gs_spare(in, gs_is_any), "id-column");
}

static gs_status finish_long(const gs_role_search *in, gs_selection chosen, bool left_over_id) {
    gs_layout *layout = in->layout;
    layout->kind = GS_LONG;
    if (layout->column[GS_ROLE_TIME] < 0)
        return gs_refuse_none(in, "time", "time-column");
    gs_assign_by_name(in, GS_ROLE_AREA);
    if (!in->options->multiplier_column)
        gs_assign_by_name(in, GS_ROLE_MULTIPLIER);
    if (!in->options->count_column && in->options->layout != GS_LONG)
        GS_TRY(gs_assign_day_columns(in, chosen));
    if (layout->kind != GS_DAYS && in->options->layout == GS_DAYS)
        return GS_FAIL(in->error, "no columns divide the day, as 00:00 to 23:30 or H1 to H24 do");
    if (layout->kind != GS_DAYS) {
        gs_take_values(in, chosen);
        gs_assign_late_clock(in);
        GS_TRY(gs_assign_readings(in, chosen));
    }
    GS_TRY(gs_assign_unit_and_multiplier(in));
    if (left_over_id && !layout->named_after_file) {
        gs_assign_left_over_id(in, gs_holds_text);
        gs_assign_left_over_id(in, gs_holds_wholes);
    }
    layout->named_after_file = layout->column[GS_ROLE_ID] < 0;
    return GS_OK;
}

static bool holds_a_meter(const gs_column *column) {
    return gs_holds_numbers(column) && !gs_is_called(column, GS_TOTAL_NAMES);
}

// "Flat 1 W" beside "Flat 1 E" lies in the west, and "Fridge W" beside "Oven W" is in watts.
static gs_status check_names_of_meters(const gs_role_search *in) {
    const gs_column *west = NULL, *plain = NULL;
    for (int64_t i = 0; i < in->layout->value_count; i++) {
        const gs_column *column = gs_column_at(in, in->layout->values[i]);
        if (i && gs_unit_in_cell(gs_cell_of(column->name)))
            return GS_FAIL(in->error,
                           "'%s' is a unit, and names no meter; give the line of the "
                           "meters' names with --header-row",
                           column->name);
        west = column->unit == GS_W && gs_cell_matches(gs_cell_of(column->unit_text), "* W")
                   ? column
                   : west;
        plain = column->unit ? plain : column;
    }
    if (!west || !plain || in->options->unit != GS_UNSET)
        return GS_OK;
    return GS_FAIL(in->error,
                   "'%s' may be in watts, but '%s' names no unit; give --unit kWh or --unit W",
                   west->name, plain->name);
}

static gs_status finish_meter_columns(const gs_role_search *in, gs_selection chosen) {
    gs_layout *layout = in->layout;
    layout->kind = GS_METER_COLUMNS;
    layout->cumulative = in->options->cumulative;
    layout->named_after_file = false;
    gs_take_values(in, chosen);
    gs_assign_date_parts(in, true);
    GS_TRY(gs_assign_times(in));
    if (layout->column[GS_ROLE_TIME] < 0)
        return gs_refuse_none(in, "time", "time-column");
    gs_assign_late_clock(in);
    gs_take_values(in, chosen.count ? chosen : gs_spare(in, holds_a_meter));
    GS_TRY(check_names_of_meters(in));
    return layout->value_count ? gs_assign_unit_and_multiplier(in)
                               : gs_refuse_none(in, "readings", "value-column");
}

static bool holds_unreadable_times(const gs_column *column) {
    return gs_holds_text(column) && column->time_like == column->filled;
}

static gs_status finish_features(const gs_role_search *in) {
    gs_layout *layout = in->layout;
    layout->kind = GS_FEATURES;
    layout->named_after_file = false;
    assign_truth(in, GS_ROLE_GROUP);
    const gs_selection times = gs_spare(in, holds_unreadable_times);
    if (times.count && in->options->layout != GS_FEATURES && !in->options->id_column)
        return GS_FAIL(in->error,
                       "column '%s' seems to hold times, but '%s' is no date that gridsift knows; "
                       "write it as 2014-01-31 08:30, or give --layout features",
                       gs_column_at(in, *times.columns)->name,
                       gs_column_at(in, *times.columns)->example);
    if (!is_none(in->options->id_column))
        GS_TRY(gs_assign_only(in, GS_ROLE_ID, gs_spare(in, gs_holds_distinct_texts), "id-column"));
    gs_take_values(in, gs_spare(in, gs_holds_numbers));
    return layout->value_count
               ? GS_OK
               : GS_FAIL(in->error, "no column holds readings or features; the columns are %s%s",
                         gs_header_list(in->pool, in->header, NULL, in->header->count),
                         layout->column[GS_ROLE_LABEL] < 0
                             ? ""
                             : "; a file of labels goes after --labels");
}

// One name such as "Mar 12" among other columns of numbers is no calendar.
static bool has_dates_in_header(const gs_role_search *in) {
    const gs_selection dated = gs_spare(in, gs_is_named_by_date);
    if (dated.count != 1 || gs_spare(in, gs_belongs_among_named_months).count > 1 ||
        gs_spare(in, gs_holds_numbers).count < 2)
        return dated.count;
    gs_moment moment = {0};
    gs_parse_time(gs_date_in_name(gs_column_at(in, *dated.columns)->name), GS_ANY_ORDER, &moment);
    return !moment.short_month;
}

static gs_status assign_chosen_roles(const gs_role_search *in, gs_selection *values) {
    const gs_input_options *options = in->options;
    GS_TRY(gs_assign_chosen(in, GS_ROLE_ID, "id-column", options->id_column));
    GS_TRY(gs_assign_chosen_times(in));
    GS_TRY(gs_assign_chosen(in, GS_ROLE_UNIT, "unit-column", options->unit_column));
    GS_TRY(
        gs_assign_chosen(in, GS_ROLE_MULTIPLIER, "multiplier-column", options->multiplier_column));
    GS_TRY(gs_assign_chosen(in, GS_ROLE_COUNT, "count-column", options->count_column));
    gs_selection ignored;
    GS_TRY(gs_select_listed(in, "ignore-columns", options->ignore_columns, &ignored));
    for (int64_t i = 0; i < ignored.count; i++)
        in->taken[ignored.columns[i]] = true;
    return gs_select_listed(in, "value-column", options->value_column, values);
}

static gs_status assign_roles(const gs_role_search *in, bool left_over_id) {
    const gs_input_options *options = in->options;
    const int64_t *column = in->layout->column;
    gs_selection chosen;
    GS_TRY(assign_chosen_roles(in, &chosen));
    if (options->layout == GS_METER_COLUMNS)
        return finish_meter_columns(in, chosen);
    for (int64_t i = 0; i < chosen.count; i++)
        in->taken[chosen.columns[i]] = true;
    GS_TRY(assign_label(in));
    if (!options->id_column)
        gs_assign_by_name(in, GS_ROLE_ID);
    const bool chosen_long = options->time_column || options->end_column || chosen.count ||
                             options->count_column || options->layout == GS_LONG ||
                             options->layout == GS_DAYS;
    if (options->layout == GS_FEATURES)
        return finish_features(in);
    if (options->layout == GS_WIDE || (!chosen_long && has_dates_in_header(in)))
        return finish_wide(in);
    gs_assign_date_parts(in, chosen_long);
    GS_TRY(gs_assign_times(in));
    return chosen_long || column[GS_ROLE_TIME] >= 0 || column[GS_ROLE_CLOCK] >= 0
               ? finish_long(in, chosen, left_over_id)
               : finish_features(in);
}

// The formats whose columns are always the same.
static void assign_fixed_roles(const gs_role_search *in) {
    gs_layout *layout = in->layout;
    layout->kind = in->header->is_nem12 ? GS_NEM12 : GS_CER;
    layout->named_after_file = false;
    layout->stamps = GS_START_STAMPS;
    gs_assign(in, GS_ROLE_ID, layout->kind == GS_NEM12 ? GS_NEM12_METER : 0);
    if (layout->kind == GS_CER) {
        gs_assign(in, GS_ROLE_CLOCK, 1);
        gs_take_values(in,
                       (gs_selection){gs_copy(in->pool, (int64_t[]){2}, 1, sizeof(int64_t)), 1});
        layout->numbered_clock = true;
    }
    memset(in->taken, true, (size_t)in->header->count);
}

gs_status gs_layout_find(gs_pool *pool, const gs_header *header, const gs_input_options *options,
                         bool left_over_id, gs_layout *layout, gs_error *error) {
    GS_SCRATCH(scratch);
    const gs_role_search in = {
        scratch, header, options, layout, GS_NEW(scratch, bool, header->count), error};
    *layout = (gs_layout){.named_after_file = is_none(options->id_column),
                          .addends = 1,
                          .unit = GS_KWH,
                          .stamps = options->stamps == GS_UNSET ? GS_UNSAID_STAMPS
                                    : options->stamps           ? GS_END_STAMPS
                                                                : GS_START_STAMPS};
    for (int role = 0; role < GS_ROLES; role++)
        layout->column[role] = -1;
    GS_TRY(gs_read_filters(&in));
    if (header->is_nem12 || options->layout == GS_CER)
        assign_fixed_roles(&in);
    else
        GS_TRY(assign_roles(&in, left_over_id));
    if (layout->kind != GS_DAYS)
        GS_TRY(gs_assign_qualities(&in));
    if (layout->kind != GS_FEATURES && layout->kind != GS_NEM12)
        GS_TRY(gs_find_unit(&in));
    layout->in_utc = gs_times_are_in_utc(&in);
    gs_watch_unused_columns(&in);
    // The search makes many lists, and a folder may hold many files.
    layout->values = gs_copy(pool, layout->values, layout->value_count, sizeof(int64_t));
    layout->unused = gs_copy(pool, layout->unused, layout->unused_count, sizeof(int64_t));
    layout->filters = gs_copy(pool, layout->filters, layout->filter_count, sizeof(gs_row_filter));
    gs_qualities *qualities = &layout->qualities;
    if (qualities->count) {
        qualities->columns = gs_copy(pool, qualities->columns, qualities->count, sizeof(int64_t));
        qualities->name = gs_format(pool, "%s", qualities->name);
    }
    layout->day.columns = layout->values;
    return GS_OK;
}

static bool same_columns(const int64_t *a, int64_t a_count, const int64_t *b, int64_t b_count) {
    return a_count == b_count && !memcmp(a, b, (size_t)a_count * sizeof *a);
}

// The members that are not compared follow from the columns' names and the options.
bool gs_layouts_are_equal(const gs_layout *a, const gs_layout *b) {
    bool equal = a->kind == b->kind && a->unit == b->unit && a->stamps == b->stamps &&
                 a->named_after_file == b->named_after_file && a->cumulative == b->cumulative &&
                 a->numbered_clock == b->numbered_clock && a->in_utc == b->in_utc &&
                 a->watched_count == b->watched_count;
    for (int i = 0; i < a->watched_count && equal; i++)
        equal = a->watched[i].column == b->watched[i].column &&
                a->watched[i].reason == b->watched[i].reason;
    return equal && same_columns(a->column, GS_ROLES, b->column, GS_ROLES) &&
           same_columns(a->values, a->value_count, b->values, b->value_count) &&
           same_columns(a->unused, a->unused_count, b->unused, b->unused_count);
}

static void expect_names(gs_text *expected, const char *list) {
    for (const char *end; list && *list; list = end + !!*end) {
        end = strchrnul(list, ',');
        gs_text_add(expected, "%s|", gs_bare_name(expected->pool, (gs_cell){list, end - list}));
    }
}

gs_header_hints gs_layout_hints(gs_pool *pool, const gs_input_options *options) {
    gs_text expected = {.pool = pool};
    gs_text_add(&expected, GS_VALUE_NAMES "|");
    for (int role = 0; role < GS_ROLES; role++)
        gs_text_add(&expected, "%s|", gs_role_names[role].names);
    expect_names(&expected, is_none(options->id_column) ? NULL : options->id_column);
    expect_names(&expected, options->time_column);
    expect_names(&expected, options->value_column);
    const bool is_cer = options->layout == GS_CER;
    return (gs_header_hints){.expected = expected.bytes,
                             .row = options->header_row,
                             .names = is_cer ? "meter,code,kWh" : options->columns,
                             .is_nem12 = options->layout == GS_NEM12,
                             .spaces_separate = is_cer,
                             .names_may_be_numbers = options->layout == GS_METER_COLUMNS};
}

static void describe_values(gs_text *text, const gs_header *header, const gs_layout *layout) {
    const char *kind = layout->cumulative ? "register" : "reading";
    if (layout->kind == GS_LONG && layout->value_count)
        gs_text_add(text, ", %s in %s%s", kind, layout->value_count > 1 ? "the sum of " : "",
                    gs_header_list(text->pool, header, layout->values, layout->value_count));
    else if (layout->kind != GS_FEATURES && layout->value_count)
        gs_text_add(text, ", %" PRId64 " column(s) of %ss from %s", layout->value_count, kind,
                    gs_header_list(text->pool, header, layout->values, 1));
}

const char *gs_layout_describe(gs_pool *pool, const gs_header *header, const gs_layout *layout) {
    static const char *const kinds[] = {"wide layout",
                                        "long layout",
                                        "a row a meter and day",
                                        "table of features",
                                        "a column for each meter",
                                        "NEM12",
                                        "a file of the CER trial"};
    gs_text text = {.pool = pool};
    gs_text_add(&text, "%s", kinds[layout->kind]);
    if (layout->kind == GS_NEM12 || layout->kind == GS_CER)
        return text.bytes;
    if (layout->named_after_file)
        gs_text_add(&text, ", one meter named after the file");
    for (int role = 0; role < GS_ROLES; role++) {
        if (role == GS_ROLE_REGISTER)
            describe_values(&text, header, layout);
        if (layout->column[role] >= 0)
            gs_text_add(&text, ", %s in %s", gs_role_names[role].title,
                        gs_header_list(pool, header, &layout->column[role], 1));
    }
    if (layout->qualities.count)
        gs_text_add(&text, ", their quality in '%s'", layout->qualities.name);
    if (layout->stamps == GS_END_STAMPS && !layout->cumulative)
        gs_text_add(&text, ", times mark the end");
    if (header->decimal.mark == ',')
        gs_text_add(&text, ", decimal commas");
    if (layout->unused_count)
        gs_text_add(&text, "; not used: %s",
                    gs_header_list(pool, header, layout->unused, layout->unused_count));
    return text.bytes;
}
