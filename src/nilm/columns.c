#include "src/nilm/columns.h"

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

static gs_status find_time(const gs_header *header, const char *chosen, gs_house_columns *columns,
                           gs_error *error) {
    GS_SCRATCH(scratch);
    columns->time = gs_header_find(header, GS_HOUSE_TIME_NAMES);
    if (chosen)
        GS_TRY(gs_header_choose(header, "time-column", chosen, &columns->time, error));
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
        if (name.size && i != columns->time && i != columns->home &&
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
        mark && mark > column->name && gs_cell_among(gs_cell_of(mark + 1), "w|kw") >= 0;
    return is_unit ? gs_cell_copy(pool, (gs_cell){column->name, mark - column->name})
                   : column->name;
}

// In watts. UCI's household data has its mains in kW, and its circuits in Wh a minute.
static double unit_of(const gs_header *header, const gs_column *column) {
    if (gs_header_find(header, "dataid") >= 0 || column->unit == GS_KW ||
        gs_same_name(column->name, UCI_MAINS))
        return KILOWATT;
    return gs_header_find(header, UCI_MAINS) >= 0 &&
                   gs_cell_matches(gs_cell_of(column->name), "sub_metering_*")
               ? 60
               : 1;
}

gs_status gs_house_columns_find(gs_pool *pool, const gs_header *header, const char *path,
                                const gs_houses_options *options, const char *appliance,
                                gs_house_columns *columns, gs_error *error) {
    *columns = (gs_house_columns){.clock = -1,
                                  .home = gs_header_find(header, GS_HOME_NAMES),
                                  .refit_house = refit_house(header, path),
                                  .unit = GS_NEW(pool, double, header->count),
                                  .appliances = GS_NEW(pool, const char *, header->count)};
    const char **names = GS_NEW(pool, const char *, header->count);
    for (int64_t i = 0; i < header->count; i++) {
        names[i] = name_without_unit(pool, &header->columns[i]);
        columns->unit[i] = unit_of(header, &header->columns[i]);
    }
    GS_TRY(find_time(header, options->text.time_column, columns, error));
    GS_TRY(find_mains(header, names, options->mains_column, columns, error));
    if (columns->mains.count && columns->mains.at[0] == columns->home)
        columns->home = -1;
    name_appliances(names, header->count, columns);
    if (appliance)
        columns->appliance =
            find_appliance(names, header->count, columns,
                           name_without_unit(pool, &(gs_column){.name = appliance}));
    return GS_OK;
}
