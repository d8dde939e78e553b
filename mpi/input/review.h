// Looks over each meter's readings as they pass, for what their cells alone do not show.
#pragma once

#include "data/source.h"

typedef struct {
    bool from_text; // so the readings may hold error codes; a data set is taken as it was saved
    double to_kwh;  // what each reading is multiplied by
    enum { GS_TAKE_REGISTERS, GS_NOTE_REGISTERS, GS_REFUSE_REGISTERS } registers; // if unmarked
} gs_review;

// Not collective. Marks the meters that are read monthly among daily ones as `too_sparse`. The
// source says what it found, or fails, with the last block of its first whole pass.
gs_source gs_source_review(gs_pool *pool, const gs_source *source, gs_review review);
