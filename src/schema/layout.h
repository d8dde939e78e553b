// Which column of a file of readings plays which role.
#pragma once

#include "src/options/input.h"
#include "src/schema/header.h"
#include "src/schema/names.h"

typedef enum {
    GS_WIDE,     // a row a meter, and a column a time
    GS_LONG,     // a row a meter and time
    GS_DAYS,     // a row a meter and day, and a column a part of the day
    GS_FEATURES, // a row a meter, and a column a feature
} gs_layout_kind;

typedef enum {
    GS_ROLE_ID,
    GS_ROLE_TIME,
    GS_ROLE_CLOCK, // the time of day, where it has a column of its own
    GS_ROLE_VALUE,
    GS_ROLE_REGISTER,
    GS_ROLE_PREVIOUS_REGISTER,
    GS_ROLE_COUNT,
    GS_ROLE_LABEL,
    GS_ROLE_AREA,
    GS_ROLE_GROUP,
    GS_ROLE_ATTACK,
    GS_ROLE_ONSET,
    GS_ROLE_STOLEN,
    GS_ROLES
} gs_role;

typedef struct {
    gs_layout_kind kind;
    int64_t column[GS_ROLES]; // -1 where no column has the role
    int64_t *values;          // the columns of times or of features
    int64_t value_count;
    int64_t first_time; // of day, for the first of those columns in GS_DAYS
    bool cumulative;    // the readings are registers, to be differenced from one time to the next
    gs_unit unit;       // of all columns of readings
} gs_layout;

// Seconds from the time of a row to that of its i-th reading.
int64_t gs_time_into_row(const gs_layout *layout, int64_t i);

// Every name that gives a column a role, for gs_header_read.
const char *gs_layout_names(gs_pool *pool);

gs_status gs_layout_find(gs_pool *pool, const gs_header *header, const gs_input_options *options,
                         gs_layout *layout, gs_error *error);

// Such as "long layout; meter 'id', time 'day', reading 'kwh'; not used: 'note'".
const char *gs_layout_describe(gs_pool *pool, const gs_header *header, const gs_layout *layout);
