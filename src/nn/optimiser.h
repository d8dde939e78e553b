// Turns a batch's summed gradient into a step. Each parameter's step depends on that parameter
// alone and on the gradient's norm, so ranks may update a slice each.
#pragma once

#include "src/nn/network.h"

// In the order of the --optimiser option's words.
typedef enum { GS_ADAM, GS_SGD } gs_optimiser_kind;

typedef struct {
    gs_optimiser_kind kind;
    double rate;
    double momentum;     // for Adam, the decay of the first moment; usually 0.9
    double weight_decay; // adds half this times the sum of squared weights to the loss
    double clip;         // the largest norm of the batch's mean gradient; 0 for no limit
    double warm_up;      // the share of the steps over which the rate rises from zero
    double decay;        // the share of the rate that is gone by the last step, along a cosine
    // Adam moves every weight about equally far, so a unit with many inputs changes too much in a
    // step. A tensor with more rows than this has its rate cut in proportion; 0 for no such cut.
    int64_t full_rate_inputs;
} gs_optimiser;

// Parameters from `first` up to `end`, in the flat buffers.
typedef struct {
    int64_t first, end;
} gs_span;

typedef struct {
    int64_t step, steps; // this one, counted from 0, and all
    int64_t rows;        // in the batch
    gs_span span;
    float *moments[2];      // [network->parameters] each, starting at zero
    const int64_t *squares; // from gs_gradient_squares, over all parameters; needed for clipping
} gs_update;

// Fills `squares[2 * network->tensor_count]` with exact sums, which add across spans.
void gs_gradient_squares(const gs_network *network, gs_span span, int64_t *squares);
void gs_optimiser_update(const gs_optimiser *optimiser, gs_network *network,
                         const gs_update *update);
