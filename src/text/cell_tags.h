// Quick 64-bit hashes, by which a reader recognises texts that it has parsed before.
#pragma once

#include "src/base/simd.h"
#include "src/text/cell.h"

GS_INLINE uint64_t gs_word_at(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

// Both halves of a 128-bit product. The constants only keep the factors away from zero.
GS_INLINE uint64_t gs_tag_words(uint64_t a, uint64_t b, uint64_t seed) {
    a ^= 0x9e3779b97f4a7c15u;
    b = (b ^ 0xbf58476d1ce4e5b9u) + seed;
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

// Mixes a cell's text into the hash `seed`. It reads at least 8 bytes of the cell.
GS_INLINE uint64_t gs_tag_cell(gs_cell cell, uint64_t seed) {
    seed = (seed + (uint64_t)cell.size) * 0x94d049bb133111ebu;
    const char *at = cell.text, *end = at + cell.size;
    if (__builtin_expect(cell.size >= 8 && cell.size <= 16, true))
        return gs_tag_words(gs_word_at(at), gs_word_at(end - 8), seed);
    if (cell.size < 8)
        return gs_tag_words(gs_word_at(at) & ((1ull << 8 * cell.size) - 1), 0, seed);
    for (; at + 16 < end; at += 16)
        seed = gs_tag_words(gs_word_at(at), gs_word_at(at + 8), seed);
    return gs_tag_words(gs_word_at(end - 16), gs_word_at(end - 8), seed);
}
