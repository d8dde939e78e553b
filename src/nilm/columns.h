// Which column of a house's CSV file plays which role.
#pragma once

#include "src/nilm/appliances.h"
#include "src/options/houses.h"
#include "src/schema/layout.h"

#define GS_HOME_NAMES                                                                              \
    "dataid|homeid|home|houseid|house|household|building|householdid|meterid|lclid|customerid"
#define GS_HOUSE_TIME_NAMES "unix|localminute|local15min|localhour|" GS_TIME_NAMES

typedef struct {
    double size; // in watts, or in watt-hours
    bool is_energy;
} gs_power_unit;

typedef struct {
    int64_t time, clock, home; // the last two are -1 where the file has none
    bool unix_time, named_after_file;
    const gs_row_filter *filters;
    int filter_count;
    int refit_house;            // 0 in any other layout
    gs_channels mains, *wanted; // the second for each appliance that was asked for
    gs_channels grid, solar;    // their sum stands in for a blank mains
    gs_power_unit *unit;        // of each column
    const char **appliances;    // the name of each column that may be one; null for the others
} gs_house_columns;

// It is no failure if the file lacks an appliance.
gs_status gs_house_columns_find(gs_pool *pool, const gs_header *header, const char *path,
                                const gs_houses_options *options, const gs_list *appliances,
                                gs_house_columns *columns, gs_error *error);
