// Options of load disaggregation, which a model is trained by and records.
#pragma once

#include "src/options/option.h"

enum { GS_LEAST_WINDOW = 8, GS_MOST_WINDOW = 1024 };

// In the order of their options' words.
typedef enum { GS_OUR_PROTOCOL, GS_PAPER_PROTOCOL } gs_protocol;
typedef enum { GS_RELATIVE_SCALING, GS_MIN_MAX_SCALING } gs_window_scaling;
typedef enum { GS_BOTH_BRANCHES, GS_CLASSIFIER_ALONE } gs_branches;
typedef enum { GS_DENSE_CONTEXT, GS_POOLED_CONTEXT } gs_gate_context;

typedef struct {
    const char *appliance, *appliances, *method, *step;
    int protocol;
    double holdout, validation, on_watts;
    int64_t window, windows, epochs, batch, stride, midpoints;
    double rate, on_share, busy_share, augment, gate_watts, gate_weight, absolute_weight;
    int scaling, shortcuts, branches, gate_context, hard_gate, skip_idle;
    int64_t neighbours, landmarks;
} gs_nilm_options;

extern const gs_option gs_nilm_option_table[];
