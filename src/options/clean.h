// Options that clean the readings and shape the per-meter features.
#pragma once

#include "src/options/option.h"

enum { GS_KEEP_OUTLIERS, GS_DROP_OUTLIERS, GS_REPAIR_OUTLIERS };
enum { GS_FILL_NONE, GS_FILL_LINEAR, GS_FILL_AVERAGE, GS_FILL_NEWTON, GS_FILL_LAGRANGE };
enum { GS_ALL_DAYS, GS_WORKING_DAYS };
enum { GS_KEEP_LEVEL, GS_METER_MIN_MAX };
enum { GS_MOST_NEIGHBOURS = 10 };

typedef struct {
    double max_missing, max_step_missing;
    int64_t min_readings;
    int days, outliers, fill, meter_scaling;
    int64_t fill_neighbours;
    const char *category, *alarm_types;
    int64_t statistics, indicator_days;
    double loss_rise, usual_alarms;
} gs_clean_options;

extern const gs_option gs_clean_option_table[];
