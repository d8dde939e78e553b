// Prints as JSON what one core can do at best, and what the histogram kernel does on it.
// bench_limits.py builds it with -O3 -march=native.
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/tree/histogram.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { TRIES = 5, ROWS = 1000000, FEATURES = 64, CACHED_ROWS = 1024, REPEATS = 10000 };
enum { STREAMED_WORDS = 64 << 20, MULTIPLICATIONS = 100000000, CYCLES_A_MULTIPLICATION = 3 };

typedef struct {
    uint8_t *rows;   // [ROWS][FEATURES], random bins
    uint64_t *words; // far more than any cache holds
    gs_entry *entries;
    int64_t entry_count;
    gs_histogram_plan plan;
    gs_panel_line *panels;
} workload;

// Volatile, so that the compiler can neither foresee a result nor drop it.
static volatile uint64_t sink = 3;

// Each returns how many things it did.
static double run_cycles(const workload *with) {
    (void)with;
    uint64_t value = sink;
    for (int i = 0; i < MULTIPLICATIONS; i++)
        value *= value;
    sink = value;
    return (double)MULTIPLICATIONS * CYCLES_A_MULTIPLICATION;
}

static double add_within_the_cache(const workload *with) {
    const uint8_t *rows = with->rows;
    gs_panel_line *bins = with->panels;
    for (int repeat = 0; repeat < REPEATS; repeat++)
        for (int i = 0; i < CACHED_ROWS * GS_LANES; i += GS_LANES)
            for (int lane = 0; lane < GS_LANES; lane++)
                bins[rows[i + lane]][lane] += i;
    return (double)REPEATS * CACHED_ROWS * GS_LANES;
}

static double build_histogram(const workload *with) {
    gs_build_histogram(&with->plan, with->entries, with->entry_count, with->panels,
                       with->plan.lines);
    return (double)with->entry_count * FEATURES;
}

static double stream_bytes(const workload *with) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < STREAMED_WORDS; i++)
        sum += with->words[i];
    sink = sum;
    return (double)STREAMED_WORDS * sizeof sum;
}

static double fetch_scattered_rows(const workload *with) {
    uint64_t sum = 0;
    for (uint64_t i = 0; i < 10 * ROWS; i++)
        sum += with->rows[i * 618033 % ROWS * FEATURES];
    sink = sum;
    return 10 * ROWS;
}

static double best_rate(double (*run)(const workload *), const workload *with) {
    double best = 0;
    for (int i = 0; i < TRIES; i++) {
        const clock_t start = clock();
        const double done = run(with);
        best = fmax(best, done * CLOCKS_PER_SEC / (double)(clock() - start));
    }
    return best;
}

static gs_histogram_plan plan_all_features(gs_pool *pool, const uint8_t *bytes) {
    gs_feature_bins *of = GS_NEW(pool, gs_feature_bins, FEATURES);
    gs_placement *places = GS_NEW(pool, gs_placement, FEATURES);
    int32_t features[FEATURES];
    for (int32_t f = 0; f < FEATURES; f++) {
        of[f].last_bin = GS_BIN_SLOTS - 1;
        places[f].byte = features[f] = f;
    }
    const gs_bins bins = {FEATURES, of};
    const gs_bundled_rows rows = {FEATURES, FEATURES, bytes, places};
    return gs_plan_histograms(pool, gs_copy(pool, &bins, 1, sizeof bins),
                              gs_copy(pool, &rows, 1, sizeof rows), features, FEATURES);
}

// Of a node that holds one row in `sparseness`.
static double histogram_rate(workload *with, int64_t sparseness) {
    with->entry_count = 0;
    for (uint32_t row = 0; row < ROWS; row++)
        if (!gs_below(gs_draw(1, row), sparseness))
            with->entries[with->entry_count++] = (gs_entry){.pair = 1, .row = row};
    return best_rate(build_histogram, with);
}

int main(void) {
    GS_SCRATCH(pool);
    workload with = {gs_alloc(pool, ROWS, FEATURES), GS_NEW(pool, uint64_t, STREAMED_WORDS),
                     GS_NEW(pool, gs_entry, ROWS)};
    for (int64_t i = 0; i < (int64_t)ROWS * FEATURES; i++)
        with.rows[i] = (uint8_t)gs_draw(0, i);
    memset(with.words, 1, STREAMED_WORDS * sizeof *with.words);
    with.plan = plan_all_features(pool, with.rows);
    with.panels = GS_NEW(pool, gs_panel_line, (with.plan.panels * with.plan.lines));
    printf("{\"cycles\": %.0f, ", best_rate(run_cycles, &with));
    printf("\"cached_updates\": %.0f, ", best_rate(add_within_the_cache, &with));
    printf("\"dense_updates\": %.0f, ", histogram_rate(&with, 1));
    printf("\"sparse_updates\": %.0f, ", histogram_rate(&with, 3));
    printf("\"streamed_bytes\": %.0f, ", best_rate(stream_bytes, &with));
    printf("\"scattered_rows\": %.0f}\n", best_rate(fetch_scattered_rows, &with));
    return 0;
}
