#include "tests/support/synthetic.h"

#include "src/base/numeric.h"
#include "src/base/random.h"

#include <math.h>

static const double TOP_TENTH = 2.1;

static float draw_row(uint64_t key, const double *weights, int64_t width, double missing_share,
                      float *row) {
    gs_rng rng = {.stream = key};
    double z = 0.7 * gs_normal(gs_next(&rng));
    for (int64_t f = 0; f < width; f++) {
        row[f] = (float)gs_normal(gs_next(&rng));
        z += weights[f] * row[f];
    }
    z += 0.8 * row[0] * row[1] + sin(2.0 * row[2]) + (row[3] > 1 ? row[4] : 0.0);
    for (int64_t f = 0; f < width; f++)
        row[f] = gs_uniform(gs_next(&rng)) < missing_share ? NAN : row[f] + 10;
    return z > TOP_TENTH;
}

gs_table *synthetic_table(gs_pool *pool, const gs_comm *comm, int64_t total, int64_t width,
                          double missing_share, uint64_t seed) {
    const int64_t first = gs_even_start(total, comm->size, comm->rank);
    const int64_t count = gs_even_start(total, comm->size, comm->rank + 1) - first;
    double *weights = GS_NEW(pool, double, width);
    for (int64_t f = 0; f < width; f++)
        weights[f] = gs_normal(gs_stream(0, "weight", f)) / sqrt((double)width);
    float *values = GS_NEW(pool, float, count *width), *target = GS_NEW(pool, float, count);
    uint64_t *key = GS_NEW(pool, uint64_t, count);
    for (int64_t i = 0; i < count; i++) {
        key[i] = gs_stream(seed, "row", first + i);
        target[i] = draw_row(key[i], weights, width, missing_share, values + i * width);
    }
    const gs_columns days = {.kind = GS_STEP_SECONDS, .steps = width, .step_seconds = GS_DAY};
    const gs_table table = {count, width, values, gs_copy(pool, &days, 1, sizeof days),
                            key,   key,   target};
    return gs_copy(pool, &table, 1, sizeof table);
}

gs_training synthetic_training(gs_pool *pool, const gs_table *table, const gs_options *options,
                               double validation_share) {
    int64_t *train = GS_NEW(pool, int64_t, table->count), trained = 0;
    int64_t *validation = GS_NEW(pool, int64_t, table->count), validated = 0;
    for (int64_t i = 0; i < table->count; i++) {
        if (gs_uniform(table->key[i]) < validation_share)
            validation[validated++] = i;
        else
            train[trained++] = i;
    }
    return (gs_training){.options = gs_stage_options_of(options),
                         .seed = (uint64_t)options->common.seed,
                         .train = {table, train, trained},
                         .validation = {table, validation, validated},
                         .unlabelled = {table, train, 0}};
}
