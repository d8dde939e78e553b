#include "text/cell_cache.h"

static uint64_t word_at(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// Both halves of a 128-bit product. The constants only keep the factors away from zero.
static uint64_t fold(uint64_t a, uint64_t b, uint64_t seed) {
    a ^= 0x9e3779b97f4a7c15u;
    b = (b ^ 0xbf58476d1ce4e5b9u) + seed;
    return a * b ^ (uint64_t)(__extension__((unsigned __int128)a * b) >> 64);
}

static uint64_t tag_of(gs_cell cell, uint64_t seed) {
    seed = (seed + ((uint64_t)cell.size << 8)) * 0x94d049bb133111ebu;
    if (cell.size < 8)
        return fold(word_at(cell.text) & ((1ull << 8 * cell.size) - 1), 0, seed);
    const char *at = cell.text, *last = at + cell.size - 8;
    if (cell.size <= 16)
        return fold(word_at(at), word_at(last), seed);
    for (; at + 8 < last; at += 16)
        seed = fold(word_at(at), word_at(at + 8), seed);
    return fold(word_at(last - 8), word_at(last), seed);
}

void gs_tag_cells(const gs_cell *cells, int64_t stride, int64_t count, uint64_t *tags) {
    for (int64_t i = 0; i < count; i++)
        tags[i] = tag_of(cells[i * stride], tags[i]);
}
