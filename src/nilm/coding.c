#include "src/nilm/coding.h"

#include "src/base/vector_math.h"

#include <math.h>

enum { LEVEL, LOG_LEVEL, LOG_CHANGE, RELATIVE_CHANNELS };
// A cap, in multiples of the appliance's power. Without it, an oven would swamp a small appliance.
static const float HIGHEST_LEVEL = 8;
// The log channels keep a small load visible beside a large one. They are nearly linear below this.
static const float QUIET_WATTS = 30;

int64_t gs_network_channels(const gs_coding *coding) {
    return coding->scaling == GS_RELATIVE_SCALING ? RELATIVE_CHANNELS : 1;
}

static float compress(float watts) {
    return copysignf(gs_log(1 + fabsf(watts) / QUIET_WATTS), watts) / 2;
}

void gs_encode_window(const gs_coding *coding, const float *mains, int64_t channels,
                      float *inputs) {
    float lowest = mains[0];
    for (int64_t i = 1; i < coding->window; i++)
        lowest = mains[i] < lowest ? mains[i] : lowest;
    for (int64_t i = 0; i < coding->window; i++, inputs += channels) {
        const float level = (mains[i] - lowest) / coding->appliance_watts;
        if (coding->scaling == GS_MIN_MAX_SCALING)
            inputs[LEVEL] = (mains[i] - coding->mains_floor) / coding->mains_range;
        else
            inputs[LEVEL] = level < HIGHEST_LEVEL ? level : HIGHEST_LEVEL;
        if (channels == RELATIVE_CHANNELS) {
            inputs[LOG_LEVEL] = compress(mains[i] - lowest);
            inputs[LOG_CHANGE] = compress(mains[i] - mains[i ? i - 1 : 0]);
        }
    }
}
