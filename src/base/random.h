// Keyed random numbers: a draw depends on what it is for, never on a rank or a position.
#pragma once

#include <stddef.h>
#include <stdint.h>

uint64_t gs_hash(const void *bytes, size_t size, uint64_t seed);
uint64_t gs_hash_text(const char *text);

// The stream of draws for one purpose ("row sample") at one step (a round, an epoch).
uint64_t gs_stream(uint64_t seed, const char *purpose, uint64_t step);

// 64 random bits for `key` in a stream. The constants are those of the SplitMix64 generator.
static inline uint64_t gs_draw(uint64_t stream, uint64_t key) {
    uint64_t bits = stream + (key + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

// In [0, 1).
static inline double gs_uniform(uint64_t bits) {
    return (double)(int64_t)(bits >> 11) * 0x1p-53;
}

// In [0, limit). Monotone in `bits`, so it also cuts the range of hashes into even parts.
static inline int64_t gs_below(uint64_t bits, int64_t limit) {
    return (int64_t)(__extension__((unsigned __int128)bits * (uint64_t)limit) >> 64);
}

// Standard normal.
double gs_normal(uint64_t bits);

// Successive draws of one stream: `gs_rng rng = {.stream = ...}`.
typedef struct {
    uint64_t stream, drawn;
} gs_rng;

static inline uint64_t gs_next(gs_rng *rng) {
    return gs_draw(rng->stream, rng->drawn++);
}
