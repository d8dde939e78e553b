// Options that say how to read the input.
#pragma once

#include "src/options/option.h"

enum { GS_DATES_OF_INSPECTIONS, GS_IGNORE_DATES };
typedef enum { GS_REFUSE_REPEATS, GS_SUM_REPEATS, GS_LAST_REPEAT } gs_repeats;
typedef enum { GS_POSITIVE_USE, GS_NEGATIVE_USE } gs_sign;

// The data sets among the input that hold inspections.
typedef struct {
    const char *const *paths;
    int count;
    const char *name; // of them all, for messages
} gs_inspected_sets;

typedef struct {
    const char *labels;
    int label_dates;
    bool replace_labels;
    gs_inspected_sets stored; // found in the input, and not an option
    int layout;               // a gs_layout_kind
    int64_t header_row;
    const char *columns, *ignore_columns;
    const char *id_column, *time_column, *end_column, *value_column;
    const char *unit_column, *multiplier_column, *label_column, *label_date_column, *count_column;
    int stamps;    // 0 for start, 1 for end
    int end_dates; // 0 if they are exclusive, and 1 if inclusive
    int unit;      // a gs_unit, less one
    double multiplier;
    int sign; // a gs_sign
    gs_list where, missing_where;
    int repeats; // a gs_repeats
    const char *repairs;
    int date_order; // the position of a bit of GS_ANY_ORDER
    int decimal;    // 0 for a point, 1 for a comma
    const char *encoding, *time_zone;
    bool cumulative, not_cumulative;
    const char *step, *from, *to;
    const char *scratch;
} gs_input_options;

// The name of the table of labels, for messages. Null if there is none.
static inline const char *gs_label_table(const gs_input_options *options) {
    return options->labels ? options->labels : options->stored.name;
}

static inline double gs_given_multiplier(const gs_input_options *options) {
    return options->multiplier > 0 ? options->multiplier : 1;
}

extern const gs_option gs_input_option_table[];
