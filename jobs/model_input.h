// The start of every command whose arguments are MODEL INPUT...
#pragma once

#include "command.h"
#include "pipeline/scoring.h"

typedef struct {
    gs_model *model;
    gs_source readings;
    gs_source rows; // prepared for the model, on their owners
} gs_model_input;

// Collective. Also puts the model's checksum in the call's result.
gs_status gs_model_input_open(gs_call *call, gs_model_input *input);
