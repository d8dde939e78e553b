// A stretch is a piece of one house's time, cut into cells of equal length. It is the unit that is
// divided among the ranks.
//
// Its own cells lie between two margins, which repeat cells of the neighbouring stretches. So any
// window around an own cell can be cut without communication.
#pragma once

#include "src/nilm/power.h"
#include "src/options/nilm.h"

enum {
    GS_OWN_CELLS = 8192,
    GS_MARGIN = GS_MOST_WINDOW,
    GS_STRETCH_CELLS = GS_OWN_CELLS + 2 * GS_MARGIN,
};

// A house's time is cut into these, in this order. Any may be empty.
typedef enum { GS_TRAINING_TIME, GS_VALIDATION_TIME, GS_TEST_TIME, GS_PORTIONS } gs_portion;

typedef struct {
    int64_t first, end;
} gs_cells;

typedef struct {
    int64_t house;                   // its number among all houses
    int64_t start, step;             // in seconds: cell 0 begins at `start`
    int64_t bounds[GS_PORTIONS + 1]; // the cell where each portion begins, then the last one's end
    int appliances;
    bool from_energy;                 // the mains were read as energy or as a register
    float (*watts)[GS_STRETCH_CELLS]; // of each signal; NaN in gaps
} gs_stretch;

// Gives each cell the mean power over its seconds. `readings` are the house's tidy ones, from
// GS_LONGEST_INTERVAL before the stretch to as long after it.
void gs_stretch_fill(gs_stretch *stretch, const gs_power *readings, int64_t count);

// Makes a gap of every run of at least `least` cells with the very same mains, since that is a
// meter or logger that repeats its last value. Energy is counted in coarse units, so an empty house
// may well repeat it: there only a run of zeros counts. Returns how many own cells became gaps.
int64_t gs_stretch_drop_stuck(gs_stretch *stretch, int64_t least);

static inline int64_t gs_cell_time(const gs_stretch *stretch, int64_t cell) {
    return stretch->start + cell * stretch->step;
}

// A hash of one signal in a portion, margins included.
uint64_t gs_hash_portion(const gs_stretch *stretch, int signal, gs_portion portion);
// The own cells of a portion.
gs_cells gs_own_cells(const gs_stretch *stretch, gs_portion portion);
// Whether a cell has the mains and this appliance, and whether it has the mains and any.
bool gs_has_truth(const gs_stretch *stretch, int appliance, int64_t cell);
bool gs_is_labelled(const gs_stretch *stretch, int64_t cell);

// Fills `window[length]` so that place `anchor` has `cell`, and each place lies `speed` cells after
// the one before. Beyond the ends of `run`, its first or last cell is repeated.
void gs_cut_window(const float *signal, gs_cells run, int64_t cell, int64_t anchor, float speed,
                   int64_t length, float *window);
