// Turns a method's outputs for windows into one estimate for each cell.
//
// Windows slide over each unbroken run of mains, `stride` cells apart, so several may cover a cell.
// Its estimate is the mean of their values, or for a gated network the median. With a hard gate it
// is 0 if the gates are less than half open on average. Where the appliances' estimates add up to
// more than the mains, they shrink in proportion.
//
// Most of the time nothing runs. With `skip_idle`, windows half a length apart go first, and the
// others are run only where those found a gate at least a little open.
#pragma once

#include "src/nilm/coding.h"
#include "src/nilm/stretch.h"

enum { GS_WINDOWS_AT_ONCE = 48 };

// Each is [windows][outputs], and lasts until the next call. The last two may be null.
typedef struct {
    const float *power[GS_MOST_APPLIANCES]; // in the units of the coding's targets
    const float *logits[GS_MOST_APPLIANCES], *attention;
} gs_window_outputs;

// A trained method, ready to use on one rank.
typedef struct {
    int64_t channels; // of its inputs
    int64_t outputs;  // the window's length, or a few for its midpoints
    float *inputs;    // [GS_WINDOWS_AT_ONCE][window][channels], for the caller to fill
    void *self;
    gs_window_outputs (*predict)(void *self, int64_t windows);
} gs_estimator;

typedef struct {
    float watts; // NaN where the mains are unknown
    float on_probability;
    float attention; // 1 is an even share; NaN for a method without any
} gs_estimate;

typedef struct {
    gs_estimator estimator;
    gs_coding coding;
    int64_t stride;
    bool hard_gate, skip_idle;
} gs_decoder;

// Fills those places of `estimates[appliances][GS_STRETCH_CELLS]` that `cells` names, which must be
// own cells. A cell's estimate does not depend on which others are asked for.
void gs_decode(const gs_decoder *decoder, const gs_stretch *stretch, gs_cells cells,
               gs_estimate (*estimates)[GS_STRETCH_CELLS]);
