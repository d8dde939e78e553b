// Squared distances from rows to a fixed set of points. Since |x - p|^2 = |x|^2 - 2 x.p + |p|^2,
// one matrix product gives them all.
#pragma once

#include "src/base/simd.h"
#include "src/base/table.h"

enum { GS_DISTANCE_ROWS = 48 };

typedef struct {
    gs_simd simd;
    int64_t count, width;
    float *transposed; // [width][count]: the points, times -2
    float *squares;    // of their lengths
    float *rows, *result;
} gs_points;

gs_points gs_points_create(gs_pool *pool, const float *points, int64_t count, int64_t width);
// [rows][points], for at most GS_DISTANCE_ROWS rows. The result lasts until the next call.
float *gs_squared_distances(const gs_points *points, const gs_rows *rows);
