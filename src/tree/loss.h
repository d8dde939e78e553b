// The losses that boosting lowers, as functions of a row's score and target.
#pragma once

#include <stdint.h>

typedef enum { GS_LOGISTIC_LOSS, GS_EXPONENTIAL_LOSS, GS_SQUARED_LOSS } gs_loss_kind;

typedef struct {
    gs_loss_kind kind;
    float thief_weight;  // an honest row weighs 1
    float gradient_size; // 1, or in regression the farthest that a target lies from the mean
} gs_loss;

// Fills in each row's gradient and hessian. For the exponential loss, the hessian is AdaBoost's row
// weight, and the gradient is that weight, negated for a thief.
void gs_loss_derive(const gs_loss *loss, const float *scores, const float *targets, int64_t count,
                    float *gradients, float *hessians);

// The weighted log-loss or squared error, as an integer that can be added in any order.
int64_t gs_loss_sum(const gs_loss *loss, const float *scores, const float *targets, int64_t count);
// Converts such a sum back to a loss.
double gs_loss_value(const gs_loss *loss, int64_t sum);
