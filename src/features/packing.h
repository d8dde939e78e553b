// Between a series with gaps and its readings alone, which are then called packed.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Where the packed readings lie in their series. Both arrays are the caller's.
typedef struct {
    int32_t *step;   // [steps]: of each reading
    int32_t *before; // [steps + 1]: how many readings precede a step, and so its place among them
} gs_reading_places;

// Copies the readings that are not NaN, from step `first` up to `end`, and returns their number.
// `packed` needs room for all those steps, and may be `series`. `places` may be null.
int64_t gs_pack_series(const float *series, int64_t first, int64_t end, float *packed,
                       const gs_reading_places *places);
// Puts a value for each reading back at its step, from `first` up to `end`, with 0 in the gaps.
// `packed` needs as much room as for gs_pack_series.
void gs_unpack_series(const float *packed, const int32_t *before, int64_t first, int64_t end,
                      float *series);
