// Which column of a file of readings plays which role.
//
// A role comes from an option or from a usual name. A column without either gets one only if the
// file cannot be read otherwise. Columns that stay unused, but might change what a reading means,
// are listed for mpi/input/unused_columns.h to watch.
#pragma once

#include "src/options/input.h"
#include "src/schema/day_columns.h"
#include "src/schema/header_search.h"
#include "src/schema/names.h"

// In the order of --layout.
typedef enum {
    GS_WIDE,          // a row a meter, and a column a time
    GS_LONG,          // a row a meter and time
    GS_DAYS,          // a row a meter and day, and a column a part of the day
    GS_FEATURES,      // a row a meter, and a column a feature
    GS_METER_COLUMNS, // a row a time, and a column a meter
    GS_NEM12,         // see nem12.h
    GS_CER,           // long, with a day's and a half-hour's number for a time
} gs_layout_kind;

typedef enum {
    GS_ROLE_ID,
    GS_ROLE_TIME,
    GS_ROLE_CLOCK, // the time of day, where it has a column of its own
    GS_ROLE_END,
    GS_ROLE_END_CLOCK,
    GS_ROLE_MONTH, // where the time's own column holds only the year
    GS_ROLE_DAY,
    GS_ROLE_MINUTE,   // where that of the time of day holds only the hour
    GS_ROLE_REGISTER, // only beside the next; a lone register is among the values
    GS_ROLE_PREVIOUS_REGISTER,
    GS_ROLE_UNIT,
    GS_ROLE_MULTIPLIER,
    GS_ROLE_COUNT,
    GS_ROLE_LABEL,
    GS_ROLE_AREA,
    GS_ROLE_GROUP,
    GS_ROLE_ATTACK,
    GS_ROLE_ONSET,
    GS_ROLE_STOLEN,
    GS_ROLES
} gs_role;

// One --where or --missing-where.
typedef struct {
    int64_t column;
    const char *patterns;
    bool negated, marks_missing;
} gs_row_filter;

static inline bool gs_filter_holds(const gs_row_filter *filter, gs_cell cell) {
    return gs_cell_matches(gs_cell_unguarded(cell), filter->patterns) != filter->negated;
}

// Why a column is watched.
typedef enum {
    GS_WATCH_SHOWN,              // its values are only shown
    GS_WATCH_STATUS,             // it may be a status or a channel
    GS_WATCH_QUALITIES,          // they are many, and may hold the status of each part of the day
    GS_WATCH_FACTOR,             // it may be a multiplier
    GS_WATCH_SECOND_ID,          // it may name the meters better
    GS_WATCH_FLAG,               // it holds the labels, unless it changes within a meter
    GS_WATCH_ID,                 // it names the meters only because it was left over
    GS_WATCH_LEFT_OUT,           // its values in the rows that --where leaves out
    GS_WATCH_QUALITIES_OF_ZEROS, // those of GS_WATCH_QUALITIES that stand beside a zero
    GS_WATCH_QUALITIES_OF_USE,   // and beside any other number
} gs_watch;

typedef struct {
    int64_t column;
    gs_watch reason;
} gs_watched_column;

enum { GS_MOST_WATCHED = 16 };

// A column beside each of a day's readings, as in V1,Q1,V2,Q2.
typedef struct {
    int64_t *columns;
    int64_t count;
    const char *name;     // of them all, such as Q*
    gs_row_filter filter; // of --missing-where; without patterns, they are only watched
} gs_qualities;

typedef struct {
    gs_layout_kind kind;
    gs_unit unit; // unless a row or a meter's column has its own
    gs_stamps stamps;
    bool named_after_file; // all rows are one meter's
    bool cumulative;     // the readings are registers, to be differenced from one time to the next
    bool unit_is_named;  // and not given by --unit
    bool numbered_clock; // it holds an hour's number, or that of a shorter part of the day
    bool in_utc;         // its times are, though they do not say so themselves
    int64_t column[GS_ROLES]; // -1 where no column has the role

    // The columns of readings or features: `addends` equal blocks, which are summed.
    int64_t *values;
    int64_t value_count, addends;
    gs_day_block day; // the first block of GS_DAYS
    gs_qualities qualities;

    int filter_count, watched_count;
    gs_row_filter *filters;
    gs_watched_column watched[GS_MOST_WATCHED];
    int64_t *unused; // all columns without a role
    int64_t unused_count;
} gs_layout;

// Whether no column and no file name tells the rows apart.
static inline bool gs_rows_are_unnamed(const gs_layout *layout) {
    return layout->column[GS_ROLE_ID] < 0 && !layout->named_after_file &&
           layout->kind != GS_METER_COLUMNS;
}

static inline bool gs_layout_has_registers(const gs_layout *layout) {
    return layout->cumulative || layout->column[GS_ROLE_REGISTER] >= 0;
}

// That of --unit, or else of the column's name, or else kWh. A register counts energy, whatever its
// name says, and so does the use beside it.
gs_unit gs_unit_of_column(const gs_layout *layout, const gs_column *column);

// Once the ID or the readings are named, the other columns raise no questions.
static inline bool gs_other_columns_are_dismissed(const gs_input_options *options) {
    return options->id_column || options->value_column;
}

gs_header_hints gs_layout_hints(gs_pool *pool, const gs_input_options *options);

// Without `left_over_id`, only a name or an option makes a column the ID of a long file.
gs_status gs_layout_find(gs_pool *pool, const gs_header *header, const gs_input_options *options,
                         bool left_over_id, gs_layout *layout, gs_error *error);

// For files with the same names of columns, and the same options.
bool gs_layouts_are_equal(const gs_layout *a, const gs_layout *b);

// Such as "long layout, meter in 'id', time in 'day', reading in 'kwh'; not used: 'note'".
const char *gs_layout_describe(gs_pool *pool, const gs_header *header, const gs_layout *layout);
