// Which column of a house's CSV file plays which role.
#pragma once

#include "src/nilm/appliances.h"
#include "src/options/houses.h"
#include "src/schema/header.h"
#include "src/schema/names.h"

#define GS_HOME_NAMES "dataid|homeid|home|houseid|house|household|building"
#define GS_HOUSE_TIME_NAMES "unix|localminute|local15min|localhour|" GS_TIME_NAMES

typedef struct {
    int64_t time, clock, home; // the last two are -1 where the file has none
    bool unix_time;
    int refit_house; // 0 in any other layout
    gs_channels mains, appliance;
    gs_channels grid, solar; // their sum stands in for a blank mains
    double *unit;            // of each column, in watts
    const char **appliances; // the name of each column that may be one; null for the others
} gs_house_columns;

// `appliance` may be null. It is no failure if the file lacks it.
gs_status gs_house_columns_find(gs_pool *pool, const gs_header *header, const char *path,
                                const gs_houses_options *options, const char *appliance,
                                gs_house_columns *columns, gs_error *error);
