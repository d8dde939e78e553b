// Which column of a house's CSV file plays which role.
#pragma once

#include "src/nilm/power.h"
#include "src/options/houses.h"
#include "src/schema/layout.h"

// REFIT's and Pecan Street's.
#define GS_DATA_SET_TIME_NAMES "unix|localminute|local15min|localhour"
#define GS_HOUSE_TIME_NAMES GS_DATA_SET_TIME_NAMES "|" GS_TIME_NAMES

typedef struct {
    double size; // in watts, or in watt-hours
    gs_quantity quantity;
} gs_power_unit;

// A register counts energy, whatever its unit is called.
gs_power_unit gs_power_unit_of(gs_unit unit, bool is_register);

typedef struct {
    // As for theft detection: the columns of the home's ID, the time, the unit and the multiplier,
    // the filters and the stamps. It has no columns of values.
    gs_layout layout;
    bool unix_time, utc;        // the second by the name of the column of times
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
