// Prints one core's peak in GFLOP/s: independent fused multiply-adds on its widest vectors.
// bench_networks.py builds it with -O3 -march=native -ffp-contract=fast.
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { FLOATS = 16 };
#elif defined(__AVX__)
enum { FLOATS = 8 };
#else
enum { FLOATS = 4 };
#endif
enum { CHAINS = 12, ROUNDS = 20000000, TRIES = 5 };

typedef float vector __attribute__((vector_size(FLOATS * sizeof(float))));

// Volatile, so that the compiler can neither foresee the result nor drop it.
static volatile vector seed, sink;

static double measure(void) {
    vector chain[CHAINS], factor = seed + 0.5f;
    for (int i = 0; i < CHAINS; i++)
        chain[i] = seed;
    const clock_t start = clock();
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CHAINS; i++)
            chain[i] = chain[i] * factor + factor;
    for (int i = 0; i < CHAINS; i++)
        sink = chain[i];
    return 2e-9 * FLOATS * CHAINS * ROUNDS * CLOCKS_PER_SEC / (double)(clock() - start);
}

int main(void) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        const double rate = measure();
        best = rate > best ? rate : best;
    }
    printf("%.0f\n", best);
    return 0;
}
