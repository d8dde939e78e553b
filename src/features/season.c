// Each meter has a level: the mean of its log use so far, with the season taken out. The season at
// a step is the median of how far the meters then lie from their levels. So meters may come and go,
// and neither large customers nor the few who steal can bend the curve.
#include "src/features/season.h"

#include "src/base/pool.h"
#include "src/base/vector_math.h"
#include "src/features/selection.h"

#include <math.h>

// A level follows about this many of the latest readings.
static const float MEMORY = 400;

int64_t gs_fit_season(const float *use, int64_t meters, int64_t steps, float *log_season) {
    GS_SCRATCH(scratch);
    float *level = GS_NEW(scratch, float, meters), *seen = GS_NEW(scratch, float, meters);
    float *logs = GS_NEW(scratch, float, meters), *distances = GS_NEW(scratch, float, meters);
    int64_t known = 0;
    float season = 0;
    for (int64_t t = 0; t < steps; t++) {
        int64_t count = 0;
        for (int64_t m = 0; m < meters; m++) {
            const float reading = use[m * steps + t];
            logs[m] = reading > 1e-20f ? gs_log(reading) : NAN;
            if (seen[m] > 0 && !isnan(logs[m]))
                distances[count++] = logs[m] - level[m];
        }
        if (count >= GS_FEWEST_FOR_A_SEASON) {
            season = gs_exact_quantile(distances, count, 0.5);
            known++;
        }
        log_season[t] = season;
        for (int64_t m = 0; m < meters; m++)
            if (!isnan(logs[m])) {
                seen[m] = fminf(seen[m] + 1, MEMORY);
                level[m] += (logs[m] - season - level[m]) / seen[m];
            }
    }
    return known;
}
