#include "src/base/random.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

uint64_t gs_hash(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t gs_hash_text(const char *text) {
    return gs_hash(text, strlen(text), 0);
}

uint64_t gs_stream(uint64_t seed, const char *purpose, uint64_t step) {
    return gs_draw(gs_hash(purpose, strlen(purpose), seed), step);
}

double gs_normal(uint64_t bits) {
    const double radius = sqrt(-2 * log(1 - gs_uniform(bits)));
    return radius * cos(2 * M_PI * gs_uniform(gs_draw(bits, 0)));
}
