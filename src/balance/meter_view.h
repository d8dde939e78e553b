// One meter's use, seen beside the other meters of its area.
#pragma once

#include "src/balance/books.h"

// Arrays have a value for each step.
typedef struct {
    const gs_books *books;
    int64_t row;
    float mean;
    float *use;      // gaps estimated, and never negative
    float *relative; // the logarithm of use over the area's shape, centred
    float *running;  // sums of `relative` before each step, and before the end
    float *log_shape;
    // How far the level of `relative` falls at each step, over `reach` steps on each side, and how
    // large such a change usually is for this meter.
    int64_t reach;
    float *fall, usual_change;
    float *room;
} gs_meter_view;

gs_meter_view gs_meter_view_create(gs_pool *pool, const gs_books *books);
// Takes up a meter. False if it reads next to nothing, and then only `mean` and `use` are set.
bool gs_meter_view_take(gs_meter_view *view, int64_t row);

// A change of level at a step, as the logarithm of use before it over use after it.
typedef struct {
    float size, doubt; // the second is a standard deviation
    float clarity;     // what it has at every time scale, over the meter's usual changes
} gs_own_change;

// `sign` is 1 for a fall and -1 for a rise.
gs_own_change gs_meter_view_change(const gs_meter_view *view, int64_t step, float sign);
// The step of the most sudden lasting fall that is not close to `avoided`; -1 if there is none.
int64_t gs_meter_view_sharpest_fall(const gs_meter_view *view, int64_t avoided);

typedef struct {
    int64_t first, end;
    gs_own_change change; // all zero if there is no spell
} gs_low_spell;

// The stretch between the fall and the later rise that are together the largest.
gs_low_spell gs_meter_view_low_spell(const gs_meter_view *view);

// Fills `surprise` with how far each step's `relative` lies from what the steps around it suggest,
// and returns the typical size of that.
float gs_meter_view_surprise(const gs_meter_view *view, float *surprise);
