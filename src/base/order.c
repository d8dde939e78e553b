#include "src/base/order.h"

#include "src/base/numeric.h"
#include "src/base/pool.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 10, FEW_ITEMS = 32 };

int gs_rising_i64(const void *left, const void *right) {
    return GS_ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

int gs_rising_u64(const void *left, const void *right) {
    return GS_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

int gs_rising_f32(const void *left, const void *right) {
    return GS_ORDER(*(const float *)left, *(const float *)right);
}

int gs_rising_f64(const void *left, const void *right) {
    return GS_ORDER(*(const double *)left, *(const double *)right);
}

static void insert_each(const gs_keyed *from, gs_keyed *to, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const gs_keyed item = from[i];
        int64_t at = i;
        for (; at > 0 && to[at - 1].key > item.key; at--)
            to[at] = to[at - 1];
        to[at] = item;
    }
}

static int bit_length(uint64_t value) {
    return 64 - __builtin_clzll(value);
}

// A radix sort from the top. Each level spreads the range that its keys really span, so scores,
// which crowd together, take hardly more passes than hashes.
static void deal_out(gs_keyed *items, gs_keyed *spare, int64_t count) {
    uint64_t least = UINT64_MAX, most = 0;
    for (int64_t i = 0; i < count; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    if (most <= least)
        return;
    const int bits = (int)gs_min(bit_length((uint64_t)count), DIGIT_BITS);
    const int shift = (int)gs_max(bit_length(most - least) - bits, 0);
    const int piles = 1 + (int)((most - least) >> shift);
    int64_t next[(1 << DIGIT_BITS) + 1];
    memset(next, 0, (piles + 1) * sizeof *next);
    for (int64_t i = 0; i < count; i++)
        next[((items[i].key - least) >> shift) + 1]++;
    for (int pile = 1; pile < piles; pile++)
        next[pile] += next[pile - 1];
    for (int64_t i = 0; i < count; i++)
        spare[next[(items[i].key - least) >> shift]++] = items[i];
    for (int64_t pile = 0, first = 0; pile < piles; first = next[pile++])
        if (next[pile] - first > FEW_ITEMS)
            deal_out(spare + first, items + first, next[pile] - first);
    insert_each(spare, items, count);
}

void gs_sort_keyed(gs_keyed *items, int64_t count) {
    GS_SCRATCH(scratch);
    deal_out(items, GS_NEW(scratch, gs_keyed, count), count);
}

int64_t gs_count_ties(const gs_keyed *sorted, int64_t count) {
    int64_t ties = 1;
    while (ties < count && sorted[ties].key == sorted[0].key)
        ties++;
    return ties;
}

void gs_sort_by(void *items, int64_t count, size_t item_size, gs_order order) {
    GS_SCRATCH(scratch);
    char *sorted = items;
    gs_keyed *places = GS_NEW(scratch, gs_keyed, count);
    for (int64_t i = 0; i < count; i++)
        places[i] = (gs_keyed){order.key(sorted + i * item_size), i};
    gs_sort_keyed(places, count);
    const char *unsorted = gs_copy(scratch, items, count, item_size);
    for (int64_t i = 0; i < count; i++)
        memcpy(sorted + i * item_size, unsorted + places[i].index * item_size, item_size);
    for (int64_t first = 0, ties; order.ties && first < count; first += ties) {
        ties = gs_count_ties(places + first, count - first);
        qsort(sorted + first * item_size, (size_t)ties, item_size, order.ties);
    }
}

int gs_compare_by(gs_order order, const void *left, const void *right) {
    const uint64_t a = order.key(left), b = order.key(right);
    return a == b && order.ties ? order.ties(left, right) : GS_ORDER(a, b);
}

uint64_t gs_falling_key(double value) {
    value += 0.0; // makes -0 equal to 0
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? bits : ~bits & INT64_MAX;
}
