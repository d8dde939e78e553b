// An area's books: its readings with the gaps estimated, their sum, and the loss at each step.
#pragma once

#include "src/balance/area.h"

// A run of missing readings too long for its estimate to be trusted.
typedef struct {
    int64_t meter, first, end;
    float kwh;
    bool outer; // at an end of the period, where the meter may not have been connected
} gs_long_gap;

enum { GS_MOST_LONG_GAPS = 12 };

// Arrays have a value for each step, and none is NaN.
typedef struct {
    int64_t steps, meters, rows; // the rows are the meters and then the guests
    int64_t cycle;               // steps in a day or, for daily steps, in a week; else 1
    float *use;                  // [rows][steps]
    float *metered, *estimated;
    float *supplied; // where it is missing, an estimate
    // The size of the meters' sum, scaled to the supply's mean. The supply itself would not do for
    // the load: its error is in the loss too, and that would count against every meter.
    float *load;
    float *counted; // 1 at a step that has a supply, else 0
    float *loss;    // 0 at a step that is not counted
    float *shape;   // the typical meter's use, with a mean of 1
    float *gap_variance;
    float *days; // the length of each step
    int64_t counted_steps;
    float mean_supply; // of its size, since an area with solar panels may feed back
    gs_long_gap long_gaps[GS_MOST_LONG_GAPS]; // the largest
    int long_gap_count;
} gs_books;

gs_books gs_books_open(gs_pool *pool, const gs_area *area);

static inline const float *gs_books_use(const gs_books *books, int64_t row) {
    return books->use + row * books->steps;
}

// Faults of the supply meter that show without a fit.
gs_supply_state gs_books_check_supply(const gs_books *books);

typedef struct {
    int64_t step;        // the first at the new level; -1 if there are too few steps
    float size, clarity; // the second in standard errors
} gs_level_change;

// The clearest change in the level of a series, over the counted steps.
gs_level_change gs_books_find_change(const gs_books *books, const float *series);
