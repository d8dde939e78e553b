#include "src/nilm/columns.h"

#include "src/schema/role_search.h"

#include <stdlib.h>

static const double KILOWATT = 1000;
#define UCI_MAINS "globalactivepower"

// REFIT's files are named House_2.csv or CLEAN_House2.csv, and their columns Appliance1 onwards.
static int refit_house(const gs_header *header, const char *path) {
    const char *word = strcasestr(basename(path), "house");
    if (!word || gs_header_find(header, "appliance1") < 0 || gs_header_find(header, "unix") < 0)
        return 0;
    word += strlen("house");
    return (int)strtol(word + strspn(word, "_- "), NULL, 10);
}

// What --time-column, --id-column and the filters name, as for theft detection.
static gs_status take_chosen(gs_pool *pool, const gs_header *header,
                             const gs_input_options *options, gs_house_columns *columns,
                             gs_error *error) {
    gs_layout layout = {0};
    for (int role = 0; role < GS_ROLES; role++)
        layout.column[role] = -1;
    const gs_role_search in = {pool, header, options, &layout, GS_NEW(pool, bool, header->count),
                               error};
    columns->named_after_file = options->id_column && !strcmp(options->id_column, "none");
    if (!columns->named_after_file)
        GS_TRY(gs_assign_chosen(&in, GS_ROLE_ID, "id-column", options->id_column));
    GS_TRY(gs_assign_chosen_times(&in));
    GS_TRY(gs_read_filters(&in));
    columns->home =
        options->id_column ? layout.column[GS_ROLE_ID] : gs_header_find(header, GS_HOME_NAMES);
    columns->time = layout.column[GS_ROLE_TIME];
    columns->clock = layout.column[GS_ROLE_CLOCK];
    columns->filters = layout.filters;
    columns->filter_count = layout.filter_count;
    return GS_OK;
}

static gs_status find_time(const gs_header *header, gs_house_columns *columns, gs_error *error) {
    GS_SCRATCH(scratch);
    if (columns->clock >= 0)
        return GS_OK;
    if (columns->time < 0)
        columns->time = gs_header_find(header, GS_HOUSE_TIME_NAMES);
    for (int64_t i = 0; i < header->count; i++) {
        const gs_column *column = &header->columns[i];
        if (columns->time < 0 && column->dates > column->numbers)
            columns->time = i;
        if (column->clocks && gs_name_among(gs_cell_of(column->name), "time") >= 0)
            columns->clock = i;
    }
    if (columns->time < 0)
        return GS_FAIL(error, "no column holds times; name one with --time-column: %s",
                       gs_header_list(scratch, header, NULL, header->count));
    const gs_column *time = &header->columns[columns->time];
    columns->unix_time = time->numbers > time->dates;
    if (gs_name_among(gs_cell_of(time->name), "date|day") < 0)
        columns->clock = -1;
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
        columns->mains.at[0] = gs_header_find(header, "kw|" GS_VALUE_NAMES);
        columns->mains.count = columns->mains.at[0] >= 0;
    }
    if (columns->mains.count || columns->grid.count)
        return GS_OK;
    return GS_FAIL(error, "no column holds the mains; name one with --mains-column: %s",
                   gs_header_list(scratch, header, NULL, header->count));
}

static void name_appliances(const char *const *names, int64_t count, gs_house_columns *columns) {
    for (int64_t i = 0; i < count; i++) {
        const gs_cell name = gs_cell_of(names[i]);
        const int plug = 1 + gs_name_among(name, "appliance1|appliance2|appliance3|appliance4|"
                                                 "appliance5|appliance6|appliance7|appliance8|"
                                                 "appliance9");
        const char *known = gs_refit_appliance(columns->refit_house, plug);
        if (name.size && i != columns->time && i != columns->clock && i != columns->home &&
            gs_name_among(name, "issues|grid|gen|solar|solar2|leg1v|leg2v|voltage|"
                                "globalreactivepower|globalintensity|" GS_HOUSE_TIME_NAMES) < 0)
            columns->appliances[i] = known ? known : names[i];
    }
    for (int i = 0; i < columns->mains.count; i++)
        columns->appliances[columns->mains.at[i]] = NULL;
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

static gs_power_unit power_unit(gs_unit unit) {
    return (gs_power_unit){KILOWATT * gs_units[unit].kwh, gs_units[unit].energy == unit};
}

// UCI's household data has its mains in kW, and its circuits in Wh a minute.
static gs_power_unit unit_of(const gs_header *header, const gs_column *column, int chosen) {
    if (chosen != GS_UNSET)
        return power_unit(1 + chosen);
    // In a house, MW is the microwave and WH the water heater.
    if (column->unit && gs_units[column->unit].kwh <= 1 && strcmp(column->name, "WH") != 0)
        return power_unit(column->unit);
    if (gs_header_find(header, "dataid") >= 0 || gs_same_name(column->name, UCI_MAINS))
        return power_unit(GS_KW);
    const bool is_circuit = gs_header_find(header, UCI_MAINS) >= 0 &&
                            gs_cell_matches(gs_cell_of(column->name), "sub_metering_*");
    return (gs_power_unit){is_circuit ? 60 : 1};
}

gs_status gs_house_columns_find(gs_pool *pool, const gs_header *header, const char *path,
                                const gs_houses_options *options, const gs_list *appliances,
                                gs_house_columns *columns, gs_error *error) {
    *columns = (gs_house_columns){.refit_house = refit_house(header, path),
                                  .unit = GS_NEW(pool, gs_power_unit, header->count),
                                  .appliances = GS_NEW(pool, const char *, header->count)};
    const char **names = GS_NEW(pool, const char *, header->count);
    for (int64_t i = 0; i < header->count; i++) {
        names[i] = name_without_unit(pool, &header->columns[i]);
        columns->unit[i] = unit_of(header, &header->columns[i], options->text.unit);
    }
    GS_TRY(take_chosen(pool, header, &options->text, columns, error));
    GS_TRY(find_time(header, columns, error));
    GS_TRY(find_mains(header, names, options->mains_column, columns, error));
    if (columns->mains.count && columns->mains.at[0] == columns->home)
        columns->home = -1;
    name_appliances(names, header->count, columns);
    columns->wanted = GS_NEW(pool, gs_channels, appliances->count);
    for (int a = 0; a < appliances->count; a++)
        columns->wanted[a] =
            find_appliance(names, header->count, columns,
                           name_without_unit(pool, &(gs_column){.name = appliances->items[a]}));
    return GS_OK;
}
