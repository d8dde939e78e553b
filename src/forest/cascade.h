// A deep forest. Scanning forests vote on every sliding window of a row, and their votes form the
// row's vector. Each layer of forests then sees that vector and the votes of the layer before. The
// mean vote of the last layer is the prediction.
//
// The model holds `log_odds` and two lists of groups, `scans` and `layers`. Every item of either
// has `forests`, a list of sums of trees. A scan also has its windows' `length` and `stride`.
#pragma once

#include "src/forest/plan.h"
#include "src/tree/trees.h"

// Even forests are random forests, and odd ones completely random.
enum { GS_SCAN_FORESTS = 2, GS_LAYER_FORESTS = 4 };
enum { GS_MOST_SCAN_VOTES = 8192 }; // on one row

// What the layers see of some rows: the scans' votes (or, without scans, the row itself), and then
// the votes of the last layer's forests.
typedef struct {
    float *values;
    int64_t own_width; // before the last layer's votes
    gs_columns columns;
    gs_table table;
    gs_rows rows;
} gs_class_vectors;

// One vector for each of `rows`, with its key, group and target. `scanned` is the count of the
// scans' votes, which the caller fills in; if it is 0 the rows are copied.
gs_class_vectors *gs_class_vectors_create(gs_pool *pool, const gs_rows *rows, int64_t scanned);
// Puts a layer's `votes[rows][GS_LAYER_FORESTS]` into the vectors, for the next layer to see. Fills
// `means` with each row's mean of the votes that are not NaN.
void gs_class_vectors_advance(gs_class_vectors *vectors, const float *votes, float *means);

typedef struct gs_cascade gs_cascade;

// Checks a model that may be damaged or foreign.
gs_status gs_cascade_open(gs_pool *pool, const gs_state *model, int64_t inputs,
                          gs_cascade **cascade, gs_error *error);
// Fills `out[rows->count]` with the last layer's mean, as log-odds where it is a probability.
void gs_cascade_predict(const gs_cascade *cascade, const gs_rows *rows, float *out);
