#include "src/balance/whitening.h"

#include "src/base/simd.h"

#include <string.h>

// Takes the rhythm out of a series or, with the weights on the other side, applies the transpose.
static void shrink_rhythm(const gs_noise *noise, bool transposed, double *series) {
    if (noise->rhythm == 0)
        return;
    GS_SCRATCH(scratch);
    double *sums = GS_NEW(scratch, double, noise->cycle), total = 0;
    for (int64_t phase = 0; phase < noise->cycle; phase++) {
        for (int64_t t = phase; t < noise->steps; t += noise->cycle)
            sums[phase] += series[t] * (transposed ? 1 : noise->phase_share[t]);
        total += sums[phase];
    }
    for (int64_t phase = 0; phase < noise->cycle; phase++) {
        const double excess = noise->rhythm * (sums[phase] - total / (double)noise->cycle);
        for (int64_t t = phase; t < noise->steps; t += noise->cycle)
            series[t] -= excess * (transposed ? noise->phase_share[t] : 1);
    }
}

void gs_noise_level_out(const gs_noise *noise, double *series) {
    for (int64_t t = 0; t < noise->steps; t++)
        series[t] *= noise->inverse_scale[t];
    shrink_rhythm(noise, false, series);
}

// Whitens forwards, and then applies the transpose of whitening backwards.
void gs_noise_divide(const gs_noise *noise, double *series) {
    gs_noise_level_out(noise, series);
    double state = 0;
    for (int64_t t = 0; t < noise->steps; t++) {
        const double value = series[t];
        series[t] = (value - state) * (noise->weight[t] * noise->weight[t]);
        state = noise->keep[t] * state + noise->gain[t] * value;
    }
    state = 0;
    for (int64_t t = noise->steps - 1; t >= 0; t--) {
        const double value = series[t];
        series[t] = value + noise->gain[t] * state;
        state = noise->keep[t] * state - value;
    }
    shrink_rhythm(noise, true, series);
    for (int64_t t = 0; t < noise->steps; t++)
        series[t] *= noise->inverse_scale[t];
}

// Fills [cycle][GS_PANEL] with what whitening takes out of each series at each phase.
GS_INLINE void find_rhythms(const gs_noise *noise, const float *panel, double *rhythms) {
    double means[GS_PANEL] = {0};
    for (int64_t phase = 0; phase < noise->cycle; phase++) {
        double sums[GS_PANEL] = {0};
        for (int64_t t = phase; t < noise->steps; t += noise->cycle) {
            const double share = noise->rhythm * noise->phase_share[t] * noise->inverse_scale[t];
            for (int i = 0; i < GS_PANEL; i++)
                sums[i] += share * panel[t * GS_PANEL + i];
        }
        for (int i = 0; i < GS_PANEL; i++) {
            rhythms[phase * GS_PANEL + i] = sums[i];
            means[i] += sums[i] / (double)noise->cycle;
        }
    }
    for (int64_t phase = 0; phase < noise->cycle; phase++)
        for (int i = 0; i < GS_PANEL; i++)
            rhythms[phase * GS_PANEL + i] -= means[i];
}

GS_VECTORISED void gs_noise_measure_panel(const gs_noise *noise, const float *panel,
                                          double *squares) {
    GS_SCRATCH(scratch);
    double *rhythms = GS_NEW(scratch, double, noise->cycle *GS_PANEL);
    if (noise->rhythm > 0)
        find_rhythms(noise, panel, rhythms);
    double sums[GS_PANEL] = {0}, state[GS_PANEL] = {0};
    for (int64_t t = 0, phase = 0; t < noise->steps; t++) {
        const double inverse_scale = noise->inverse_scale[t], weight = noise->weight[t];
        const double keep = noise->keep[t], gain = noise->gain[t];
        const double *rhythm = rhythms + phase * GS_PANEL;
        for (int i = 0; i < GS_PANEL; i++) {
            const double value = panel[t * GS_PANEL + i] * inverse_scale - rhythm[i];
            const double error = (value - state[i]) * weight;
            sums[i] += error * error;
            state[i] = keep * state[i] + gain * value;
        }
        phase = phase + 1 < noise->cycle ? phase + 1 : 0;
    }
    memcpy(squares, sums, sizeof sums);
}
