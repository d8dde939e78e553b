#include "src/schema/layout.h"

#include "src/base/columns.h"
#include "src/schema/column_tests.h"
#include "src/schema/day_columns.h"
#include "src/text/date.h"

#include <inttypes.h>

static const struct {
    const char *title, *names;
} roles[GS_ROLES] = {
    [GS_ROLE_ID] = {"meter", GS_ID_NAMES},
    [GS_ROLE_TIME] = {"time", GS_TIME_NAMES},
    [GS_ROLE_CLOCK] = {"time of day", ""},
    [GS_ROLE_VALUE] = {"reading", GS_VALUE_NAMES},
    [GS_ROLE_REGISTER] = {"register", GS_REGISTER_NAMES},
    [GS_ROLE_PREVIOUS_REGISTER] = {"previous register", GS_PREVIOUS_REGISTER_NAMES},
    [GS_ROLE_COUNT] = {"count", ""},
    [GS_ROLE_LABEL] = {"label", GS_LABEL_NAMES},
    [GS_ROLE_AREA] = {"area", GS_AREA_NAMES},
    [GS_ROLE_GROUP] = {"group", "groupkey"},
    [GS_ROLE_ATTACK] = {"attack", "injectedattack"},
    [GS_ROLE_ONSET] = {"onset", "injectedonset"},
    [GS_ROLE_STOLEN] = {"stolen kWh", "injectedkwh"},
};

typedef struct {
    gs_pool *pool;
    const gs_header *header;
    const gs_input_options *options;
    gs_layout *layout;
    gs_error *error;
} search;

typedef struct {
    int64_t *columns;
    int64_t count;
} selection;

static bool has_role(const gs_layout *layout, int64_t column) {
    for (int role = 0; role < GS_ROLES; role++)
        if (layout->column[role] == column)
            return true;
    return false;
}

// The columns without a role that pass a test.
static selection spare(const search *in, gs_column_test test) {
    bool *taken = GS_NEW(in->pool, bool, in->header->count);
    for (int64_t i = 0; i < in->layout->value_count; i++)
        taken[in->layout->values[i]] = true;
    selection found = {GS_NEW(in->pool, int64_t, in->header->count), 0};
    for (int64_t i = 0; i < in->header->count; i++)
        if (!taken[i] && !has_role(in->layout, i) && test(&in->header->columns[i]))
            found.columns[found.count++] = i;
    gs_release(taken);
    return found;
}

static void assign_by_name(const search *in, gs_role role) {
    const int64_t column = gs_header_find(in->header, roles[role].names);
    if (in->layout->column[role] < 0 && !has_role(in->layout, column))
        in->layout->column[role] = column;
}

// Gives a role that is still open to the one spare column that passes a test. Several are refused.
static gs_status assign_only(const search *in, gs_role role, gs_column_test test,
                             const char *option) {
    if (in->layout->column[role] >= 0)
        return GS_OK;
    const selection found = spare(in, test);
    if (found.count > 1)
        return GS_FAIL(in->error, "several columns could hold the %s: %s; choose one with --%s",
                       roles[role].title,
                       gs_header_list(in->pool, in->header, found.columns, found.count), option);
    in->layout->column[role] = found.count ? found.columns[0] : -1;
    return GS_OK;
}

static const char *hint_at_labels(const search *in) {
    return in->layout->column[GS_ROLE_LABEL] < 0 ? "" : "; a file of labels goes after --labels";
}

static gs_status require(const search *in, gs_role role, const char *option) {
    if (in->layout->column[role] >= 0)
        return GS_OK;
    return GS_FAIL(in->error, "no column holds the %s; name one of %s with --%s%s",
                   roles[role].title, gs_header_list(in->pool, in->header, NULL, in->header->count),
                   option, hint_at_labels(in));
}

static gs_status assign_chosen(const search *in, gs_role role, const char *option,
                               const char *name) {
    return name ? gs_header_choose(in->header, option, name, &in->layout->column[role], in->error)
                : GS_OK;
}

static gs_status assign_label(const search *in) {
    const char *chosen = in->options->label_column;
    if (chosen && !strcmp(chosen, "none"))
        return GS_OK;
    // With a file of labels, the option may be meant for that file.
    if (chosen && assign_chosen(in, GS_ROLE_LABEL, "label-column", chosen) != GS_OK &&
        !in->options->labels)
        return GS_FAILED;
    GS_TRY(assign_only(in, GS_ROLE_LABEL, gs_has_label_name, "label-column"));
    return assign_only(in, GS_ROLE_LABEL, gs_may_be_label, "label-column");
}

// A feature may be called "month" or "time", so a column of numbers must hold dates throughout.
static gs_status assign_time(const search *in) {
    int64_t *time = &in->layout->column[GS_ROLE_TIME];
    GS_TRY(assign_only(in, GS_ROLE_CLOCK, gs_holds_clocks, "time-column"));
    if (*time >= 0)
        return GS_OK;
    assign_by_name(in, GS_ROLE_TIME);
    const gs_column *named = *time < 0 ? NULL : &in->header->columns[*time];
    if (named && named->numbers == named->filled && 2 * named->dates < named->filled)
        *time = -1;
    return assign_only(in, GS_ROLE_TIME, gs_holds_dates, "time-column");
}

static void take_values(const search *in, gs_column_test test) {
    const selection found = spare(in, test);
    in->layout->values = found.columns;
    in->layout->value_count = found.count;
}

static gs_status refuse_meters_as_columns(const search *in) {
    return GS_FAIL(in->error,
                   "no column holds the meter; name one of %s with --id-column or, if each column "
                   "is a meter, transpose the table so that each row is one",
                   gs_header_list(in->pool, in->header, NULL, in->header->count));
}

static gs_status finish_wide(const search *in) {
    in->layout->kind = GS_WIDE;
    in->layout->cumulative = in->options->cumulative;
    const gs_column *first = &in->header->columns[spare(in, gs_is_named_by_date).columns[0]];
    const bool named_months = !gs_is_digit(*gs_date_in_name(first->name).text);
    take_values(in, named_months ? gs_belongs_among_named_months : gs_belongs_among_dates);
    for (gs_role role = GS_ROLE_AREA; role <= GS_ROLE_STOLEN; role++)
        assign_by_name(in, role);
    // Meters' numbers can pass for dates, but dates never name meters.
    if (in->layout->column[GS_ROLE_ID] < 0 && gs_holds_dates(&in->header->columns[0]) &&
        !has_role(in->layout, 0))
        return refuse_meters_as_columns(in);
    GS_TRY(assign_only(in, GS_ROLE_ID, gs_is_named, "id-column"));
    return assign_only(in, GS_ROLE_ID, gs_is_any, "id-column");
}

static gs_status assign_readings(const search *in) {
    int64_t *value = &in->layout->column[GS_ROLE_VALUE],
            *current = &in->layout->column[GS_ROLE_REGISTER];
    const bool of_use = in->options->not_cumulative;
    if (*value < 0 && !of_use)
        assign_by_name(in, GS_ROLE_REGISTER);
    if (*current < 0 || !in->options->cumulative)
        GS_TRY(assign_only(in, GS_ROLE_VALUE, gs_has_value_name, "value-column"));
    if (*current < 0) {
        GS_TRY(assign_only(in, GS_ROLE_VALUE, gs_holds_numbers, "value-column"));
        GS_TRY(require(in, GS_ROLE_VALUE, "value-column"));
        if (in->options->cumulative ||
            (!of_use && gs_is_called(&in->header->columns[*value], GS_REGISTER_NAMES))) {
            *current = *value;
            *value = -1;
        }
    }
    if (*current >= 0)
        assign_by_name(in, GS_ROLE_PREVIOUS_REGISTER);
    // Beside a column of use, a register only helps if the row also has the one before it.
    const bool in_pairs = in->layout->column[GS_ROLE_PREVIOUS_REGISTER] >= 0;
    *current = *value >= 0 && !in_pairs ? -1 : *current;
    in->layout->cumulative = *value < 0 && !in_pairs;
    return GS_OK;
}

static gs_status finish_days(const search *in) {
    gs_layout *layout = in->layout;
    layout->kind = GS_DAYS;
    layout->cumulative = in->options->cumulative;
    // Use belongs to the start of its step, whichever end names it.
    layout->first_time = layout->cumulative ? layout->first_time : 0;
    GS_TRY(assign_only(in, GS_ROLE_ID, gs_is_named, "id-column"));
    return layout->column[GS_ROLE_ID] < 0 ? refuse_meters_as_columns(in) : GS_OK;
}

static gs_status finish_long(const search *in) {
    gs_layout *layout = in->layout;
    layout->kind = GS_LONG;
    GS_TRY(require(in, GS_ROLE_TIME, "time-column"));
    assign_by_name(in, GS_ROLE_AREA);
    if (!in->options->value_column && !in->options->count_column)
        layout->value_count =
            gs_find_day_columns(in->pool, in->header, &layout->values, &layout->first_time);
    if (layout->value_count)
        return finish_days(in);
    const gs_column *time = &in->header->columns[layout->column[GS_ROLE_TIME]];
    if (gs_holds_text(time) && !time->colons)
        GS_TRY(assign_only(in, GS_ROLE_CLOCK, gs_holds_hours, "time-column"));
    GS_TRY(assign_only(in, GS_ROLE_ID, gs_holds_text, "id-column"));
    if (spare(in, gs_has_value_name).count == 1 && spare(in, gs_is_named).count == 2)
        assign_by_name(in, GS_ROLE_VALUE);
    if (in->layout->column[GS_ROLE_VALUE] >= 0)
        GS_TRY(assign_only(in, GS_ROLE_ID, gs_is_named, "id-column"));
    return layout->column[GS_ROLE_ID] < 0 ? refuse_meters_as_columns(in) : assign_readings(in);
}

static gs_status finish_features(const search *in) {
    in->layout->kind = GS_FEATURES;
    for (gs_role role = GS_ROLE_GROUP; role <= GS_ROLE_STOLEN; role++)
        assign_by_name(in, role);
    GS_TRY(assign_only(in, GS_ROLE_ID, gs_holds_distinct_texts, "id-column"));
    take_values(in, gs_holds_numbers);
    if (in->layout->value_count)
        return GS_OK;
    return GS_FAIL(in->error, "no column holds readings or features; the columns are %s%s",
                   gs_header_list(in->pool, in->header, NULL, in->header->count),
                   hint_at_labels(in));
}

// A register counts energy, whatever its name says, and so does the use beside it.
static gs_unit unit_of(const search *in, int64_t column) {
    const gs_unit named = in->header->columns[column].unit;
    const bool registers = in->layout->cumulative || in->layout->column[GS_ROLE_REGISTER] >= 0;
    return named && !registers ? named : gs_units[named].energy;
}

static gs_status find_unit(const search *in) {
    gs_layout *layout = in->layout;
    int64_t of_long[3], count = 0;
    for (gs_role role = GS_ROLE_VALUE; role <= GS_ROLE_PREVIOUS_REGISTER; role++)
        if (layout->column[role] >= 0 &&
            (role != GS_ROLE_PREVIOUS_REGISTER || layout->column[GS_ROLE_REGISTER] >= 0))
            of_long[count++] = layout->column[role];
    const int64_t *columns = count ? of_long : layout->values;
    layout->unit = unit_of(in, columns[0]);
    for (int64_t i = 1; i < (count ? count : layout->value_count); i++)
        if (unit_of(in, columns[i]) != layout->unit)
            return GS_FAIL(
                in->error,
                "the columns %s are in %s and in %s; give all readings in "
                "one unit, and name it in each column",
                gs_header_list(in->pool, in->header, (int64_t[]){columns[0], columns[i]}, 2),
                gs_units[layout->unit].name, gs_units[unit_of(in, columns[i])].name);
    return GS_OK;
}

// One name such as "Mar 12" among other columns of numbers is no calendar.
static bool has_dates_in_header(const search *in) {
    const selection dated = spare(in, gs_is_named_by_date);
    if (dated.count != 1 || spare(in, gs_belongs_among_named_months).count > 1 ||
        spare(in, gs_holds_numbers).count < 2)
        return dated.count;
    gs_moment moment = {0};
    gs_parse_time(gs_date_in_name(in->header->columns[*dated.columns].name), GS_ANY_ORDER, &moment);
    return !moment.short_month;
}

static gs_status finish(const search *in) {
    const gs_input_options *options = in->options;
    const bool chosen_long = options->time_column || options->value_column || options->count_column;
    if (!chosen_long && has_dates_in_header(in))
        return finish_wide(in);
    GS_TRY(assign_time(in));
    const int64_t *column = in->layout->column;
    const bool timed = column[GS_ROLE_TIME] >= 0 || column[GS_ROLE_CLOCK] >= 0;
    return chosen_long || timed ? finish_long(in) : finish_features(in);
}

gs_status gs_layout_find(gs_pool *pool, const gs_header *header, const gs_input_options *options,
                         gs_layout *layout, gs_error *error) {
    const search in = {pool, header, options, layout, error};
    *layout = (gs_layout){.unit = GS_KWH};
    for (int role = 0; role < GS_ROLES; role++)
        layout->column[role] = -1;
    GS_TRY(assign_chosen(&in, GS_ROLE_ID, "id-column", options->id_column));
    GS_TRY(assign_chosen(&in, GS_ROLE_TIME, "time-column", options->time_column));
    GS_TRY(assign_chosen(&in, GS_ROLE_VALUE, "value-column", options->value_column));
    GS_TRY(assign_chosen(&in, GS_ROLE_COUNT, "count-column", options->count_column));
    GS_TRY(assign_label(&in));
    assign_by_name(&in, GS_ROLE_ID);
    GS_TRY(finish(&in));
    return layout->kind == GS_FEATURES ? GS_OK : find_unit(&in);
}

int64_t gs_time_into_row(const gs_layout *layout, int64_t i) {
    return layout->kind == GS_DAYS ? layout->first_time + i * GS_DAY / layout->value_count : 0;
}

const char *gs_layout_names(gs_pool *pool) {
    gs_text names = {.pool = pool};
    for (int role = 0; role < GS_ROLES; role++)
        gs_text_add(&names, "%s|", roles[role].names);
    return names.bytes;
}

const char *gs_layout_describe(gs_pool *pool, const gs_header *header, const gs_layout *layout) {
    static const char *const kinds[] = {"wide layout", "long layout", "a row a meter and day",
                                        "table of features"};
    gs_text text = {.pool = pool};
    gs_text_add(&text, "%s", kinds[layout->kind]);
    if (layout->kind == GS_WIDE || layout->kind == GS_DAYS)
        gs_text_add(&text, ", %" PRId64 " columns of %s", layout->value_count,
                    layout->cumulative ? "registers" : "readings");
    for (int role = 0; role < GS_ROLES; role++)
        if (layout->column[role] >= 0)
            gs_text_add(&text, ", %s in %s", roles[role].title,
                        gs_header_list(pool, header, &layout->column[role], 1));
    if (header->decimal.mark == ',')
        gs_text_add(&text, ", decimal commas");
    gs_layout copy = *layout;
    const selection unused = spare(&(search){pool, header, .layout = &copy}, gs_is_any);
    if (unused.count)
        gs_text_add(&text, "; not used: %s",
                    gs_header_list(pool, header, unused.columns, unused.count));
    return text.bytes;
}
