// Options that say how to read the input.
#pragma once

#include "src/options/option.h"

enum { GS_DATES_OF_INSPECTIONS, GS_IGNORE_DATES };
typedef enum { GS_REFUSE_REPEATS, GS_SUM_REPEATS, GS_LAST_REPEAT } gs_repeats;
typedef enum { GS_POSITIVE_USE, GS_NEGATIVE_USE } gs_sign;

typedef struct {
    const char *labels;
    int label_dates;
    // No option. If the input's data sets hold the labels, these are they, and `labels` only names
    // them.
    const char *const *inspected_sets;
    int inspected_set_count;
    int layout; // a gs_layout_kind
    int64_t header_row;
    const char *columns, *ignore_columns;
    const char *id_column, *time_column, *end_column, *value_column;
    const char *unit_column, *multiplier_column, *label_column, *count_column;
    int stamps;    // 0 for start, 1 for end
    int end_dates; // 1 if they are inclusive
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

static inline double gs_given_multiplier(const gs_input_options *options) {
    return options->multiplier > 0 ? options->multiplier : 1;
}

extern const gs_option gs_input_option_table[];
