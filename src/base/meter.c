#include "src/base/meter.h"

#include "src/base/random.h"
#include "src/base/simd.h"

#include <math.h>
#include <string.h>

gs_meter gs_meter_named(const char *id) {
    gs_meter meter = {.label = GS_UNKNOWN};
    memcpy(meter.id, id, strnlen(id, GS_ID_BYTES - 1));
    meter.key = meter.group = gs_hash_text(meter.id);
    return meter;
}

GS_VECTORISED static int32_t normalise(float *readings, int64_t steps) {
    int32_t observed = 0;
    for (int64_t t = 0; t < steps; t++) {
        observed += !isnan(readings[t]);
        readings[t] = isnan(readings[t]) ? NAN : readings[t] + 0.0f;
    }
    return observed;
}

void gs_meter_fingerprint(gs_meter *meter, float *readings, int64_t steps) {
    meter->observed = normalise(readings, steps);
    meter->content = gs_hash(readings, (size_t)steps * sizeof *readings, 0);
}
