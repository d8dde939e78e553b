#include "src/nilm/distances.h"

#include "src/nn/product.h"

#include <string.h>

static float squared_length(const float *values, int64_t width) {
    float sum = 0;
    for (int64_t i = 0; i < width; i++)
        sum += values[i] * values[i];
    return sum;
}

gs_points gs_points_create(gs_pool *pool, const float *points, int64_t count, int64_t width) {
    const gs_points self = {.simd = gs_simd_level(),
                            .count = count,
                            .width = width,
                            .transposed = gs_alloc(pool, width * count, sizeof(float)),
                            .squares = GS_NEW(pool, float, count),
                            .rows = gs_alloc(pool, GS_DISTANCE_ROWS * width, sizeof(float)),
                            .result = gs_alloc(pool, GS_DISTANCE_ROWS * count, sizeof(float))};
    gs_transpose(self.simd, points, width, count, width, self.transposed, count);
    for (int64_t i = 0; i < width * count; i++)
        self.transposed[i] *= -2;
    for (int64_t i = 0; i < count; i++)
        self.squares[i] = squared_length(points + i * width, width);
    return self;
}

GS_VECTORISED static void add_to_all(float *values, int64_t count, float term) {
    for (int64_t i = 0; i < count; i++)
        values[i] += term;
}

float *gs_squared_distances(const gs_points *points, const gs_rows *rows) {
    const int64_t width = points->width;
    for (int64_t i = 0; i < rows->count; i++)
        memcpy(points->rows + i * width, gs_row(rows, i), (size_t)width * sizeof(float));
    const gs_product product = {.rows = rows->count,
                                .columns = points->count,
                                .depth = width,
                                .a = points->rows,
                                .a_row = {width},
                                .a_depth = {1},
                                .b = points->transposed,
                                .b_stride = points->count,
                                .c = points->result,
                                .c_stride = points->count,
                                .bias = points->squares};
    gs_multiply(points->simd, &product);
    for (int64_t i = 0; i < rows->count; i++)
        add_to_all(points->result + i * points->count, points->count,
                   squared_length(points->rows + i * width, width));
    return points->result;
}
