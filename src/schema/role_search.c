#include "src/schema/role_search.h"

#include "src/schema/value_words.h"

const gs_role_name gs_role_names[GS_ROLES] = {
    [GS_ROLE_ID] = {"meter", GS_ID_NAMES},
    [GS_ROLE_TIME] = {"time", GS_TIME_NAMES},
    [GS_ROLE_CLOCK] = {"time of day", ""},
    [GS_ROLE_END] = {"end", ""},
    [GS_ROLE_END_CLOCK] = {"end's time of day", ""},
    [GS_ROLE_MONTH] = {"month", ""},
    [GS_ROLE_DAY] = {"day", ""},
    [GS_ROLE_MINUTE] = {"minute", ""},
    [GS_ROLE_REGISTER] = {"register", GS_REGISTER_NAMES},
    [GS_ROLE_PREVIOUS_REGISTER] = {"previous register", GS_PREVIOUS_REGISTER_NAMES},
    [GS_ROLE_UNIT] = {"unit", ""},
    [GS_ROLE_MULTIPLIER] = {"multiplier", GS_MULTIPLIER_NAMES},
    [GS_ROLE_COUNT] = {"count", ""},
    [GS_ROLE_LABEL] = {"label", GS_LABEL_NAMES},
    [GS_ROLE_AREA] = {"area", GS_AREA_NAMES},
    [GS_ROLE_GROUP] = {"group", "groupkey"},
    [GS_ROLE_ATTACK] = {"attack", "injectedattack"},
    [GS_ROLE_ONSET] = {"onset", "injectedonset"},
    [GS_ROLE_STOLEN] = {"stolen kWh", "injectedkwh"},
};

gs_selection gs_spare(const gs_role_search *in, gs_column_test test) {
    gs_selection found = {GS_NEW(in->pool, int64_t, in->header->count), 0};
    for (int64_t i = 0; i < in->header->count; i++)
        if (!in->taken[i] && test(gs_column_at(in, i)))
            found.columns[found.count++] = i;
    return found;
}

gs_selection gs_narrow(const gs_role_search *in, gs_selection some, gs_column_test test) {
    gs_selection found = {GS_NEW(in->pool, int64_t, some.count), 0};
    for (int64_t i = 0; i < some.count; i++)
        if (test(gs_column_at(in, some.columns[i])))
            found.columns[found.count++] = some.columns[i];
    return found;
}

int64_t gs_spare_by_name(const gs_role_search *in, const char *names) {
    return gs_header_find_among(in->header, names, in->taken);
}

static gs_status mark_listed(const gs_role_search *in, const char *option, const char *name,
                             bool *listed) {
    bool any = false;
    for (int64_t i = 0; strchr(name, '*') && i < in->header->count; i++)
        if (!in->taken[i] && gs_cell_matches(gs_cell_of(gs_column_at(in, i)->name), name))
            any = listed[i] = true;
    int64_t column;
    if (any)
        return GS_OK;
    GS_TRY(gs_header_choose(in->header, option, name, &column, in->error));
    if (in->taken[column])
        return GS_FAIL(in->error, "--%s names '%s', which another option names too", option, name);
    listed[column] = true;
    return GS_OK;
}

gs_status gs_select_listed(const gs_role_search *in, const char *option, const char *list,
                           gs_selection *found) {
    GS_SCRATCH(scratch);
    *found = (gs_selection){GS_NEW(in->pool, int64_t, in->header->count), 0};
    bool *listed = GS_NEW(scratch, bool, in->header->count);
    if (list && gs_header_has(in->header, list))
        GS_TRY(mark_listed(in, option, list, listed));
    else
        for (char *rest = list ? gs_format(scratch, "%s", list) : NULL; rest;) {
            const gs_cell name = gs_cell_trim(gs_cell_of(strsep(&rest, ",")));
            GS_TRY(mark_listed(in, option, gs_cell_copy(scratch, name), listed));
        }
    for (int64_t i = 0; i < in->header->count; i++)
        if (listed[i])
            found->columns[found->count++] = i;
    return GS_OK;
}

bool gs_is_filtered(const gs_layout *layout, int64_t column) {
    for (int i = 0; i < layout->filter_count; i++)
        if (layout->filters[i].column == column)
            return true;
    return false;
}

void gs_assign(const gs_role_search *in, gs_role role, int64_t column) {
    if (in->layout->column[role] >= 0 || column < 0)
        return;
    in->layout->column[role] = column;
    in->taken[column] = true;
}

void gs_assign_by_name(const gs_role_search *in, gs_role role) {
    gs_assign(in, role, gs_spare_by_name(in, gs_role_names[role].names));
}

gs_status gs_assign_chosen(const gs_role_search *in, gs_role role, const char *option,
                           const char *name) {
    int64_t column;
    if (!name || !strcmp(name, "none"))
        return GS_OK;
    GS_TRY(gs_header_choose(in->header, option, name, &column, in->error));
    if (in->taken[column])
        return GS_FAIL(in->error, "--%s names '%s', which another option names too", option, name);
    gs_assign(in, role, column);
    return GS_OK;
}

// Readings have a unit or decimals, unlike codes and counts, and are named after no other channel.
// Their times vary more than the dates of a contract. Otherwise the first is the likeliest.
static const gs_column *likeliest(const gs_role_search *in, gs_selection candidates) {
    const gs_column *best = NULL;
    for (int64_t i = 0, best_score = -1; i < candidates.count; i++) {
        const gs_column *column = gs_column_at(in, candidates.columns[i]);
        const bool numbers = column->filled && column->numbers == column->filled &&
                             !gs_names_no_consumption(column) &&
                             gs_meaning_of_value(column->name) != GS_OTHER_CHANNEL;
        const int as_readings =
            numbers * (4 * !!column->unit + 2 * (column->wholes < column->filled) +
                       gs_name_has_word(column->name, GS_VALUE_NAMES));
        const int score = gs_holds_dates(column) ? column->distinct : as_readings;
        if (score > best_score)
            best = column, best_score = score;
    }
    return best;
}

gs_status gs_refuse_several(const gs_role_search *in, const char *title, gs_selection candidates,
                            const char *option, const char *more_advice) {
    return GS_FAIL(in->error, "several columns could hold the %s: %s; choose one, as in --%s %s%s",
                   title,
                   gs_header_list(in->pool, in->header, candidates.columns, candidates.count),
                   option, gs_shell_word(in->pool, likeliest(in, candidates)->name), more_advice);
}

gs_status gs_refuse_none(const gs_role_search *in, const char *title, const char *option) {
    return GS_FAIL(
        in->error, "no column holds the %s; name one of %s with --%s%s", title,
        gs_header_list(in->pool, in->header, NULL, in->header->count), option,
        in->layout->column[GS_ROLE_LABEL] < 0 ? "" : "; a file of labels goes after --labels");
}

gs_status gs_assign_only(const gs_role_search *in, gs_role role, gs_selection candidates,
                         const char *option) {
    if (in->layout->column[role] < 0 && candidates.count > 1)
        return gs_refuse_several(in, gs_role_names[role].title, candidates, option, "");
    gs_assign(in, role, candidates.count ? *candidates.columns : -1);
    return GS_OK;
}

void gs_take_values(const gs_role_search *in, gs_selection columns) {
    in->layout->values = columns.columns;
    in->layout->value_count = columns.count;
    for (int64_t i = 0; i < columns.count; i++)
        in->taken[columns.columns[i]] = true;
}
