#include "src/nilm/columns.h"

#include "src/schema/doubtful_units.h"
#include "src/schema/role_search.h"

#include <stdlib.h>

static const double KILOWATT = 1000;
#define HOME_NAMES "dataid|homeid|home|houseid|house|household|building"
#define UCI_MAINS "globalactivepower"

// REFIT's files are named House_2.csv or CLEAN_House2.csv, and their columns Appliance1 onwards.
static int refit_house(const gs_header *header, const char *path) {
    const char *word = strcasestr(basename(path), "house");
    if (!word || gs_header_find(header, "appliance1") < 0 || gs_header_find(header, "unix") < 0)
        return 0;
    word += strlen("house");
    return (int)strtol(word + strspn(word, "_- "), NULL, 10);
}

static gs_status assign_chosen(const gs_role_search *in) {
    const gs_input_options *options = in->options;
    GS_TRY(gs_read_filters(in));
    GS_TRY(gs_assign_chosen(in, GS_ROLE_ID, "id-column", options->id_column));
    GS_TRY(gs_assign_chosen_times(in));
    GS_TRY(gs_assign_chosen(in, GS_ROLE_UNIT, "unit-column", options->unit_column));
    return gs_assign_chosen(in, GS_ROLE_MULTIPLIER, "multiplier-column",
                            options->multiplier_column);
}

// A plain "id" more often numbers the rows.
static void find_home(const gs_role_search *in) {
    const int64_t found = gs_spare_by_name(in, HOME_NAMES "|" GS_ID_NAMES);
    if (found >= 0 && !gs_is_called(gs_column_at(in, found), "id"))
        gs_assign(in, GS_ROLE_ID, found);
}

static bool holds_unix_times(const gs_column *column) {
    return column->numbers > column->dates;
}

static gs_status find_time(const gs_role_search *in, gs_house_columns *columns) {
    int64_t *column = in->layout->column;
    const int64_t named = gs_spare_by_name(in, GS_HOUSE_TIME_NAMES);
    if (named >= 0 && (holds_unix_times(gs_column_at(in, named)) ||
                       gs_is_called(gs_column_at(in, named), GS_DATA_SET_TIME_NAMES)))
        gs_assign(in, GS_ROLE_TIME, named);
    const bool clock_is_chosen = column[GS_ROLE_CLOCK] >= 0;
    GS_TRY(gs_assign_times(in));
    if (column[GS_ROLE_TIME] < 0)
        return GS_FAIL(in->error, "no column holds times; name one with --time-column: %s",
                       gs_header_list(in->pool, in->header, NULL, in->header->count));
    gs_assign_late_clock(in);
    if (in->layout->numbered_clock || column[GS_ROLE_MINUTE] >= 0)
        return GS_FAIL(
            in->error,
            "column '%s' numbers the parts of a day, but a house needs times of day, such as 08:30",
            gs_column_at(in, column[GS_ROLE_CLOCK])->name);
    const gs_column *time = gs_column_at(in, column[GS_ROLE_TIME]);
    columns->unix_time = !clock_is_chosen && holds_unix_times(time);
    columns->utc = gs_times_are_in_utc(in);
    if (!clock_is_chosen && (time->colons || columns->unix_time))
        column[GS_ROLE_CLOCK] = -1;
    if (column[GS_ROLE_END] >= 0 || column[GS_ROLE_END_CLOCK] >= 0)
        in->layout->stamps = GS_START_STAMPS;
    return GS_OK;
}

static gs_status find_mains(const gs_header *header, const char *const *names, const char *chosen,
                            gs_house_columns *columns, gs_error *error) {
    GS_SCRATCH(scratch);
    if (chosen) {
        columns->mains.count = 1;
        return gs_header_choose(header, "mains-column", chosen, columns->mains.at, error);
    }
    columns->mains = gs_find_channels(names, header->count, "mains");
    columns->grid = gs_find_channels(names, header->count, "grid");
    for (int64_t i = 0; i < header->count && columns->solar.count < GS_MOST_PARTS; i++)
        if (gs_name_among(gs_cell_of(names[i]), "solar|solar1|solar2") >= 0)
            columns->solar.at[columns->solar.count++] = i;
    if (!columns->solar.count)
        columns->solar = gs_find_channels(names, header->count, "gen");
    if (!columns->mains.count && !columns->grid.count) {
        columns->mains.at[0] = gs_header_find(header, "kw|" GS_VALUE_NAMES "|" GS_REGISTER_NAMES);
        columns->mains.count = columns->mains.at[0] >= 0;
    }
    if (columns->mains.count || columns->grid.count)
        return GS_OK;
    return GS_FAIL(
        error,
        "no column holds the mains, with a row for each time; name one with --mains-column: %s",
        gs_header_list(scratch, header, NULL, header->count));
}

static void name_appliances(const gs_role_search *in, const char *const *names,
                            gs_house_columns *columns) {
    for (int64_t i = 0; i < in->header->count; i++) {
        const gs_cell name = gs_cell_of(names[i]);
        const int plug = 1 + gs_name_among(name, "appliance1|appliance2|appliance3|appliance4|"
                                                 "appliance5|appliance6|appliance7|appliance8|"
                                                 "appliance9");
        const char *known = gs_refit_appliance(columns->refit_house, plug);
        if (name.size && !in->taken[i] &&
            gs_name_among(name, "issues|grid|gen|solar|solar2|leg1v|leg2v|voltage|"
                                "globalreactivepower|globalintensity|" GS_HOUSE_TIME_NAMES) < 0)
            columns->appliances[i] = known ? known : names[i];
    }
}

// By the columns' own names first, and then by what REFIT's plugs stand for.
static gs_channels find_appliance(const char **names, int64_t count,
                                  const gs_house_columns *columns, const char *wanted) {
    for (int64_t i = 0; i < count; i++)
        names[i] = columns->appliances[i] ? names[i] : "";
    const gs_channels found = gs_find_channels(names, count, wanted);
    for (int64_t i = 0; i < count; i++)
        names[i] = columns->appliances[i] ? columns->appliances[i] : "";
    return found.count ? found : gs_find_channels(names, count, wanted);
}

// Without a unit at its end: AC_kW is the appliance AC.
static const char *name_without_unit(gs_pool *pool, const gs_column *column) {
    const char *mark = strrchr(column->name, '_');
    mark = mark ? mark : strrchr(column->name, ' ');
    const bool is_unit =
        mark && mark > column->name && gs_cell_among(gs_cell_of(mark + 1), "w|kw|wh|kwh") >= 0;
    return is_unit ? gs_cell_copy(pool, (gs_cell){column->name, mark - column->name})
                   : column->name;
}

gs_power_unit gs_power_unit_of(gs_unit unit, bool is_register) {
    const gs_quantity of_unit = gs_units[unit].energy == unit ? GS_ENERGY : GS_POWER;
    return (gs_power_unit){KILOWATT * gs_units[unit].kwh, is_register ? GS_REGISTER : of_unit};
}

// In a house, MW is the microwave and WH the water heater.
static bool names_its_unit(const gs_column *column) {
    return column->unit && !gs_is_called(column, "mw") && strcmp(column->name, "WH") != 0;
}

// UCI's household data has its mains in kW, and its circuits in Wh a minute.
static gs_power_unit unit_of(const gs_role_search *in, const gs_column *column) {
    const gs_input_options *options = in->options;
    const bool is_register = options->cumulative ||
                             (!options->not_cumulative && gs_is_called(column, GS_REGISTER_NAMES));
    if (options->unit != GS_UNSET)
        return gs_power_unit_of(in->layout->unit, is_register);
    if (names_its_unit(column))
        return gs_power_unit_of(column->unit, is_register);
    if (is_register || gs_header_find(in->header, "dataid") >= 0 || gs_is_called(column, UCI_MAINS))
        return gs_power_unit_of(GS_KW, is_register);
    const bool is_circuit = gs_header_find(in->header, UCI_MAINS) >= 0 &&
                            gs_cell_matches(gs_cell_of(column->name), "sub_metering_*");
    return (gs_power_unit){is_circuit ? 60 : 1, GS_POWER};
}

// Watts are the usual unit, but not under a name that speaks of energy.
static gs_status ask_for_unit(const gs_role_search *in, const gs_house_columns *columns) {
    if (!columns->mains.count || in->options->unit != GS_UNSET ||
        in->layout->column[GS_ROLE_UNIT] >= 0)
        return GS_OK;
    const gs_column *mains = gs_column_at(in, columns->mains.at[0]);
    if (mains->unit && (gs_writes_milli_or_mega(mains->unit_text) ||
                        (gs_writes_scale(mains->unit_text) && !(in->options->multiplier > 0))))
        return GS_FAIL(
            in->error,
            "'%s' leaves the unit's size in doubt; give --unit, and --multiplier for any factor",
            mains->unit_text);
    if (!mains->unit && columns->unit[columns->mains.at[0]].quantity == GS_POWER &&
        gs_is_called(mains, "energy|consumption|用电量|电量"))
        return GS_FAIL(in->error, "column '%s' has no unit; give --unit kWh, Wh, kW or W",
                       mains->name);
    return GS_OK;
}

static gs_layout empty_layout(const gs_input_options *options) {
    gs_layout layout = {.named_after_file =
                            options->id_column && !strcmp(options->id_column, "none"),
                        .cumulative = options->cumulative,
                        .unit_is_named = options->unit == GS_UNSET,
                        .unit = (gs_unit)(options->unit + 1),
                        .stamps = (gs_stamps)(options->stamps + 1)};
    layout.unit = layout.cumulative ? gs_units[layout.unit].energy : layout.unit;
    for (int role = 0; role < GS_ROLES; role++)
        layout.column[role] = -1;
    return layout;
}

gs_status gs_house_columns_find(gs_pool *pool, const gs_header *header, const char *path,
                                const gs_houses_options *options, const gs_list *appliances,
                                gs_house_columns *columns, gs_error *error) {
    *columns = (gs_house_columns){.layout = empty_layout(&options->text),
                                  .refit_house = refit_house(header, path),
                                  .unit = GS_NEW(pool, gs_power_unit, header->count),
                                  .appliances = GS_NEW(pool, const char *, header->count)};
    const gs_role_search in = {
        pool, header, &options->text, &columns->layout, GS_NEW(pool, bool, header->count), error};
    const char **names = GS_NEW(pool, const char *, header->count);
    for (int64_t i = 0; i < header->count; i++) {
        names[i] = name_without_unit(pool, &header->columns[i]);
        columns->unit[i] = unit_of(&in, &header->columns[i]);
    }
    GS_TRY(assign_chosen(&in));
    GS_TRY(find_time(&in, columns));
    GS_TRY(find_mains(header, names, options->mains_column, columns, error));
    for (int i = 0; i < columns->mains.count; i++)
        in.taken[columns->mains.at[i]] = true;
    if (!options->text.id_column)
        find_home(&in);
    GS_TRY(gs_assign_unit_and_multiplier(&in));
    GS_TRY(ask_for_unit(&in, columns));
    name_appliances(&in, names, columns);
    columns->wanted = GS_NEW(pool, gs_channels, appliances->count);
    for (int a = 0; a < appliances->count; a++)
        columns->wanted[a] =
            find_appliance(names, header->count, columns,
                           name_without_unit(pool, &(gs_column){.name = appliances->items[a]}));
    return GS_OK;
}
