// The three transforms of Winograd's minimal filtering, on 16 channels at a time. The 8 points are
// 1, -1, 2, -2, 1/2, -1/2, 0 and infinity, so each pair shares its even and its odd terms.
#pragma once

#include "src/base/simd.h"

enum { POINTS = 8, FLOATS = 16, MOST_TERMS = 6 };

typedef float vector __attribute__((vector_size(FLOATS * sizeof(float)), aligned(4), may_alias));

// For each point, 1 over the product of its distances from the other finite points.
static const float POINT_WEIGHTS[POINTS] = {-2 / 9.0f,  -2 / 9.0f,  1 / 90.0f, 1 / 90.0f,
                                            32 / 45.0f, 32 / 45.0f, -1,        1};

// A tile of 8 inputs, times the coefficients of the polynomial that vanishes at all other points.
GS_INLINE void tile_to_points(const vector *x, vector *points) {
    const vector even[] = {x[2] + x[6] - 4.25f * x[4], 0.25f * x[2] + x[6] - 1.25f * x[4],
                           4 * x[2] + x[6] - 5 * x[4]};
    const vector odd[] = {x[1] + x[5] - 4.25f * x[3], 0.5f * x[1] + 2 * x[5] - 2.5f * x[3],
                          2 * x[1] + 0.5f * x[5] - 2.5f * x[3]};
    for (int pair = 0; pair < 3; pair++) {
        points[2 * pair] = even[pair] + odd[pair];
        points[2 * pair + 1] = even[pair] - odd[pair];
    }
    points[6] = x[6] - x[0] + 5.25f * (x[2] - x[4]);
    points[7] = x[7] - x[1] + 5.25f * (x[3] - x[5]);
}

// The values of the polynomial with these `count` terms. Any further terms, up to MOST_TERMS, must
// be zero.
GS_INLINE void terms_to_points(const vector *terms, int64_t count, vector *points) {
    for (int pair = 0; pair < 3; pair++) {
        const float x = pair == 0 ? 1 : pair == 1 ? 2 : 0.5f;
        const vector even = terms[0] + x * x * (terms[2] + x * x * terms[4]);
        const vector odd = x * (terms[1] + x * x * (terms[3] + x * x * terms[5]));
        points[2 * pair] = even + odd;
        points[2 * pair + 1] = even - odd;
    }
    points[6] = terms[0];
    points[7] = terms[count - 1];
}

// The transpose of terms_to_points.
GS_INLINE void points_to_terms(const vector *points, int64_t count, vector *terms) {
    for (int odd = 0; odd < 2; odd++) {
        const vector one = odd ? points[0] - points[1] : points[0] + points[1];
        const vector two = odd ? 2 * (points[2] - points[3]) : points[2] + points[3];
        const vector half = odd ? 0.5f * (points[4] - points[5]) : points[4] + points[5];
        terms[odd] = one + two + half;
        terms[odd + 2] = one + 4 * two + 0.25f * half;
        terms[odd + 4] = one + 16 * two + 0.0625f * half;
    }
    terms[0] += points[6];
    terms[count - 1] += points[7];
}
