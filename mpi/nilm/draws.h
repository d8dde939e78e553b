// Draws windows at random from one portion of the houses' time.
//
// The appliances take turns. A draw picks a kind of cell for its appliance, then a stretch in
// proportion to its weight for that kind, and sends a request to the rank that holds the stretch.
// That rank picks a cell of the kind, cuts the window around it and sends it back. Every choice is
// keyed by the window's number, so window n is the same whichever rank asks for it and whichever
// holds its cells.
#pragma once

#include "mpi/nilm/houses.h"
#include "src/nilm/coding.h"

typedef struct {
    const gs_houses *houses;
    const gs_nilm_options *options;
    const gs_coding *coding;
    uint64_t seed;
    bool midpoint; // the method estimates only the middle of a window
} gs_draw_plan;

typedef struct {
    float *watts; // [count][signals][window]; NaN where an appliance has no readings
    int64_t window, signals;
} gs_windows_drawn;

static inline const float *gs_drawn_signal(const gs_windows_drawn *drawn, int64_t row, int signal) {
    return drawn->watts + (row * drawn->signals + signal) * drawn->window;
}

typedef struct gs_draws gs_draws;

// Collective. Null if the portion has no labelled cell. Only training windows are augmented.
gs_draws *gs_draws_create(gs_pool *pool, gs_comm *comm, const gs_draw_plan *plan,
                          gs_portion portion);
// Collective. Each rank asks for its own run of window numbers, which may be empty.
gs_windows_drawn gs_draw_windows(gs_pool *pool, const gs_draws *draws, int64_t first,
                                 int64_t count);
