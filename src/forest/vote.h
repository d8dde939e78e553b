// A forest's predictions for rows, or for each of their windows.
#pragma once

#include "src/forest/plan.h"
#include "src/tree/trees.h"

// Writes the trees' mean for row i and position p to out[i * out_stride + p]. Given the forest's
// `bags`, it uses only trees that never saw the row's group, and writes NaN if there is none.
void gs_forest_vote(const gs_trees *trees, const gs_windows *windows, const gs_bags *bags,
                    const gs_rows *rows, float *out, int64_t out_stride);

// Replaces probabilities by finite log-odds that rank the same.
void gs_to_log_odds(float *probabilities, int64_t count);

// Reads the model's "log_odds": whether its mean is a probability, to be given as log-odds.
gs_status gs_gives_log_odds(const gs_state *model, bool *log_odds, gs_error *error);
