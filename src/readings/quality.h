// What `info` counts in each meter's readings.
#pragma once

#include <stdint.h>

// All floats, so that it can travel as a row. The counts are below 2^24, and so exact.
typedef struct {
    float zeros, negatives;
    float sum, largest;
    float longest_gap; // between two readings
} gs_quality;

gs_quality gs_quality_of(const float *readings, int64_t steps);
