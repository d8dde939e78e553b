// The functions that may follow any layer.
#pragma once

#include <stdint.h>

typedef enum { GS_LINEAR, GS_RELU, GS_SIGMOID, GS_TANH } gs_activation;

void gs_activate(gs_activation activation, float *values, int64_t count);
// Turns the gradient of the function's outputs into that of its inputs.
void gs_activate_backward(gs_activation activation, const float *outputs, float *gradient,
                          int64_t count);
