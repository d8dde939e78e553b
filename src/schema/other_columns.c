// The columns that are left once the readings and their times are known.
#include "src/schema/doubtful_units.h"
#include "src/schema/role_search.h"
#include "src/schema/value_words.h"

// A column with more different values in the sample holds no status.
enum { FEW_VALUES = 12 };

// COLUMN=A,B or COLUMN!=A,B. The column's own name may hold a = too.
static gs_status read_filter(const gs_role_search *in, const char *text, bool marks_missing) {
    const char *option = marks_missing ? "missing-where" : "where", *sign = strchr(text, '=');
    if (!sign || sign == text)
        return GS_FAIL_USAGE(in->error, "--%s takes COLUMN=A,B, not '%s'", option, text);
    gs_row_filter filter = {
        .patterns = sign + 1, .negated = sign[-1] == '!', .marks_missing = marks_missing};
    const char *name =
        gs_cell_copy(in->pool, gs_cell_trim((gs_cell){text, sign - filter.negated - text}));
    if (marks_missing && strchr(name, '*') && !gs_header_has(in->header, name))
        return gs_choose_qualities(in, name, filter);
    GS_TRY(gs_header_choose(in->header, option, name, &filter.column, in->error));
    in->layout->filters[in->layout->filter_count++] = filter;
    return GS_OK;
}

gs_status gs_read_filters(const gs_role_search *in) {
    const gs_list *where = &in->options->where, *missing = &in->options->missing_where;
    in->layout->filters = GS_NEW(in->pool, gs_row_filter, where->count + missing->count);
    for (int i = 0; i < where->count; i++)
        GS_TRY(read_filter(in, where->items[i], false));
    for (int i = 0; i < missing->count; i++)
        GS_TRY(read_filter(in, missing->items[i], true));
    return GS_OK;
}

void gs_watch_column(gs_layout *layout, int64_t column, gs_watch reason) {
    if (layout->watched_count < GS_MOST_WATCHED)
        layout->watched[layout->watched_count++] = (gs_watched_column){column, reason};
}

static bool may_be_factor(const gs_column *column) {
    return column->numbers && gs_names_a_factor(column->name);
}

static bool holds_times(const gs_column *column) {
    return gs_holds_dates(column) || gs_holds_clocks(column);
}

// Such as a day's total beside its hours.
static bool holds_amounts(const gs_column *column) {
    return column->numbers &&
           (column->unit || gs_has_unit_beneath(column) || gs_names_other_unit(column->name) ||
            gs_name_has_word(column->name, "total|sum|count|" GS_VALUE_NAMES));
}

void gs_assign_left_over_id(const gs_role_search *in, gs_column_test kind) {
    const gs_selection spare = gs_spare(in, kind);
    int64_t count = 0, found = -1;
    for (int64_t i = 0; i < spare.count; i++) {
        const gs_column *column = gs_column_at(in, spare.columns[i]);
        // A meter may well be called A.
        const bool is_known_word =
            strlen(column->example) > 1 && gs_meaning_of_value(column->example);
        if (!gs_is_filtered(in->layout, spare.columns[i]) && !holds_times(column) &&
            !is_known_word && !column->units && !holds_amounts(column) && !may_be_factor(column) &&
            !gs_names_a_kind_of_reading(column) && !gs_names_something_harmless(column))
            count++, found = spare.columns[i];
    }
    if (count != 1 || in->layout->column[GS_ROLE_ID] >= 0)
        return;
    gs_assign(in, GS_ROLE_ID, found);
    gs_watch_column(in->layout, found, GS_WATCH_ID);
}

// -1 if there is none. A bare "id" beside the meter's is the number of the row.
static int reason_to_watch(const gs_role_search *in, const gs_column *column) {
    const gs_layout *layout = in->layout;
    const bool dismissed = gs_other_columns_are_dismissed(in->options);
    if (gs_is_called(column, GS_ID_NAMES) && !gs_is_called(column, "id|编号"))
        return dismissed || layout->kind == GS_WIDE ? -1 : GS_WATCH_SECOND_ID;
    if (in->options->label_column && gs_has_label_name(column))
        return -1;
    if (column->distinct > FEW_VALUES || holds_times(column) || !*column->name)
        return -1;
    if (may_be_factor(column))
        return dismissed || in->options->multiplier_column ? GS_WATCH_SHOWN : GS_WATCH_FACTOR;
    if (in->options->unit_column && gs_is_called(column, GS_UNIT_NAMES))
        return GS_WATCH_SHOWN;
    if (gs_names_something_harmless(column))
        return -1;
    const bool holds_codes =
        column->wholes == column->filled &&
        (gs_names_a_kind_of_reading(column) ||
         (column->filled && layout->named_after_file && !dismissed && !column->unit &&
          !gs_name_has_word(column->name, "generation|export|net")));
    if (column->numbers == column->filled && !holds_codes)
        return -1;
    const bool marks_estimates =
        column->labels == column->filled && gs_name_has_word(column->name, "estimated|estimate");
    return dismissed || marks_estimates ? GS_WATCH_SHOWN : GS_WATCH_STATUS;
}

void gs_watch_unused_columns(const gs_role_search *in) {
    gs_layout *layout = in->layout;
    const gs_selection unused = gs_spare(in, gs_is_any);
    layout->unused = unused.columns;
    for (int64_t i = 0; i < unused.count; i++) {
        if (gs_is_filtered(layout, unused.columns[i]))
            continue;
        layout->unused[layout->unused_count++] = unused.columns[i];
        const int reason = reason_to_watch(in, gs_column_at(in, unused.columns[i]));
        if (reason >= 0 && layout->kind != GS_FEATURES && layout->kind != GS_NEM12)
            gs_watch_column(layout, unused.columns[i], (gs_watch)reason);
    }
}
