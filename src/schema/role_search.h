// What the parts of gs_layout_find share.
#pragma once

#include "src/schema/column_tests.h"
#include "src/schema/layout.h"

typedef struct {
    gs_pool *pool;
    const gs_header *header;
    const gs_input_options *options;
    gs_layout *layout;
    bool *taken; // columns with a role, and those that --ignore-columns names
    gs_error *error;
} gs_role_search;

typedef struct {
    int64_t *columns;
    int64_t count;
} gs_selection;

typedef struct {
    const char *title, *names;
} gs_role_name;

extern const gs_role_name gs_role_names[GS_ROLES];

static inline const gs_column *gs_column_at(const gs_role_search *in, int64_t column) {
    return &in->header->columns[column];
}

// The columns not yet taken that pass a test.
gs_selection gs_spare(const gs_role_search *in, gs_column_test test);
// Those of a selection that pass a test.
gs_selection gs_narrow(const gs_role_search *in, gs_selection some, gs_column_test test);
// The spare column whose name comes first in a list, or -1.
int64_t gs_spare_by_name(const gs_role_search *in, const char *names);
// The spare columns that an option's list of names and patterns stands for.
gs_status gs_select_listed(const gs_role_search *in, const char *option, const char *list,
                           gs_selection *found);
bool gs_is_filtered(const gs_layout *layout, int64_t column);

// These leave a role alone that has a column. -1 is no column.
void gs_assign(const gs_role_search *in, gs_role role, int64_t column);
void gs_assign_by_name(const gs_role_search *in, gs_role role);
// `name` is the text of the option, or null.
gs_status gs_assign_chosen(const gs_role_search *in, gs_role role, const char *option,
                           const char *name);
// Several candidates are refused, with the option that chooses one.
gs_status gs_assign_only(const gs_role_search *in, gs_role role, gs_selection candidates,
                         const char *option);
gs_status gs_refuse_several(const gs_role_search *in, const char *title, gs_selection candidates,
                            const char *option, const char *more_advice);
gs_status gs_refuse_none(const gs_role_search *in, const char *title, const char *option);
void gs_take_values(const gs_role_search *in, gs_selection columns);

// The parts. time_columns.c:
gs_status gs_assign_chosen_times(const gs_role_search *in);
// Year, month and day in columns of their own. Unless it is `sure` that the rows are readings, they
// may be features. It comes before gs_assign_times.
void gs_assign_date_parts(const gs_role_search *in, bool sure);
gs_status gs_assign_times(const gs_role_search *in);
// Once it is known that a row holds one time: an hour's number, or a time of day without a usual
// name.
void gs_assign_late_clock(const gs_role_search *in);
// Whether a name, the title or a column of zones says so.
bool gs_times_are_in_utc(const gs_role_search *in);

// value_columns.c. The first leaves the layout without values if no columns divide the day.
gs_status gs_assign_day_columns(const gs_role_search *in, gs_selection chosen);
gs_status gs_assign_readings(const gs_role_search *in, gs_selection chosen);
gs_status gs_assign_unit_and_multiplier(const gs_role_search *in);
gs_status gs_find_unit(const gs_role_search *in);
// Such as H*.
const char *gs_pattern_of_block(const gs_role_search *in, const gs_day_block *block);

// other_columns.c:
gs_status gs_read_filters(const gs_role_search *in);
void gs_assign_left_over_id(const gs_role_search *in, gs_column_test kind);
void gs_watch_column(gs_layout *layout, int64_t column, gs_watch reason);
void gs_watch_unused_columns(const gs_role_search *in);

// quality_columns.c. The first is for a --missing-where whose name has a *. The second comes once
// the readings are known.
gs_status gs_choose_qualities(const gs_role_search *in, const char *name, gs_row_filter filter);
gs_status gs_assign_qualities(const gs_role_search *in);
