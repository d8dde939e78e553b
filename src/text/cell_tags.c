#include "src/text/cell_tags.h"

static uint64_t word_at(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// Both halves of a 128-bit product. The constants only keep the factors away from zero.
static uint64_t fold(uint64_t a, uint64_t b, uint64_t seed) {
    a ^= 0x9e3779b97f4a7c15u;
    b = (b ^ 0xbf58476d1ce4e5b9u) + seed;
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t tag_of(gs_cell cell, uint64_t seed) {
    seed = (seed + (uint64_t)cell.size) * 0x94d049bb133111ebu;
    const char *at = cell.text, *end = at + cell.size;
    if (__builtin_expect(cell.size >= 8 && cell.size <= 16, true))
        return fold(word_at(at), word_at(end - 8), seed);
    if (cell.size < 8)
        return fold(word_at(at) & ((1ull << 8 * cell.size) - 1), 0, seed);
    for (; at + 16 < end; at += 16)
        seed = fold(word_at(at), word_at(at + 8), seed);
    return fold(word_at(end - 16), word_at(end - 8), seed);
}

void gs_tag_cells(const gs_cell *cells, int64_t stride, int64_t count, uint64_t *tags) {
    for (int64_t i = 0; i < count; i++)
        tags[i] = tag_of(cells[i * stride], tags[i]);
}
