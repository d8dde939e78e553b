// The classifier `blend`: a weighted sum of the log-odds of boosted trees and of extra trees.
// Its model holds items 0, 1, ..., each with a text `stage`, a real `weight` and a group `model`.
#pragma once

#include "train/stage.h"

typedef struct {
    const gs_stage *stage;
    double weight;
    const gs_state *model;
} gs_blend_part;

// Not collective. Checks the list, but not the parts' own models.
gs_status gs_blend_parts(gs_pool *pool, const gs_state *model, gs_blend_part **parts, int *count,
                         gs_error *error);
// The stage's `open`.
gs_status gs_blend_open(gs_pool *pool, const gs_state *model, const gs_calendar *inputs,
                        gs_mapper *mapper, gs_error *error);
