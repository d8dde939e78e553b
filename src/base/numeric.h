// Small arithmetic that every layer needs.
#pragma once

#include <stdint.h>

#define GS_COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static inline int64_t gs_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t gs_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t gs_clamp(int64_t value, int64_t least, int64_t most) {
    return gs_max(least, gs_min(value, most));
}

static inline int64_t gs_ceil_div(int64_t count, int64_t size) {
    return (count + size - 1) / size;
}

static inline int64_t gs_floor_div(int64_t value, int64_t size) {
    return value / size - (value % size < 0);
}

static inline int64_t gs_common_divisor(int64_t a, int64_t b) {
    return b ? gs_common_divisor(b, a % b) : a;
}

// Where part `part` begins when `total` items are cut into `parts` even runs.
static inline int64_t gs_even_start(int64_t total, int64_t parts, int64_t part) {
    return total / parts * part + total % parts * part / parts;
}

// The run that holds `item`.
static inline int64_t gs_even_part(int64_t total, int64_t parts, int64_t item) {
    return ((item + 1) * parts - 1) / total;
}

// -1, 0 or 1, for qsort.
#define GS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
