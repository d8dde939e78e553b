// A made-up province, for demonstrations and for scaling runs. It says nothing about accuracy.
// A meter depends on the seed and on its number alone, so any rank can make any meter.
#pragma once

#include "src/base/columns.h"
#include "src/base/meter.h"
#include "src/simulate/fieldwork.h"

typedef struct {
    int64_t meters, days, steps_a_day;
    int64_t start;     // a midnight
    int64_t area_size; // meters; an area is a run of consecutive numbers
    double thief_share;
    uint64_t seed;
    const gs_fieldwork *fieldwork; // may be null
} gs_province;

// Daily readings from 2014, in areas of 50 meters, with 8.5% thieves.
gs_province gs_default_province(int64_t meters, int64_t days, uint64_t seed);
gs_columns gs_province_calendar(const gs_province *province);

typedef struct {
    char text[24];
} gs_simulated_name;

gs_simulated_name gs_simulated_area_name(int64_t area);

typedef struct gs_simulator gs_simulator;

gs_simulator *gs_simulator_create(gs_pool *pool, const gs_province *province);

// What the meter reports. `true_use` is null, or gets what it really drew, without gaps.
gs_meter gs_simulate_meter(const gs_simulator *simulator, int64_t number, float *readings,
                           float *true_use);
// Such as "residential".
const char *gs_simulated_category(const gs_simulator *simulator, int64_t number);
// Whether the meter's terminal raises an alarm on this day.
bool gs_simulated_alarm(const gs_simulator *simulator, const gs_meter *meter, int64_t day);
// What an area's transformer supplies when its customers draw `use`.
double gs_simulated_supply(const gs_simulator *simulator, int64_t area, int64_t day, double use);
