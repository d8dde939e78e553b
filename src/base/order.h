// Putting one rank's items in order.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int (*gs_compare)(const void *left, const void *right);

// For qsort and bsearch, on numbers or on structs that begin with one. NaN has no place.
int gs_rising_i64(const void *left, const void *right);
int gs_rising_u64(const void *left, const void *right);
int gs_rising_f32(const void *left, const void *right);
int gs_rising_f64(const void *left, const void *right);

// The rest is for an item a meter, where qsort would take longer than scoring them.
typedef struct {
    uint64_t key;
    int64_t index;
} gs_keyed;

// By rising key. Equal keys keep their order.
void gs_sort_keyed(gs_keyed *items, int64_t count);
// How many items, from the first on, have its key.
int64_t gs_count_ties(const gs_keyed *sorted, int64_t count);

typedef struct {
    uint64_t (*key)(const void *item);
    gs_compare ties; // for equal keys; may be null
} gs_order;

void gs_sort_by(void *items, int64_t count, size_t item_size, gs_order order);
int gs_compare_by(gs_order order, const void *left, const void *right);

// A key that puts the largest number first.
uint64_t gs_falling_key(double value);
