#include "mpi/inspect/stash.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <stdlib.h>

enum { SAMPLED_METERS = 1000 };

gs_stash gs_stash_create(gs_pool *pool, const gs_columns *calendar) {
    return (gs_stash){pool, {*calendar, calendar->steps}};
}

float *gs_stash_add(gs_stash *stash, const gs_meter *meter) {
    gs_dataset *data = &stash->data;
    const int64_t at = data->count++;
    data->meters =
        gs_reserve(stash->pool, data->meters, &stash->meter_capacity, at + 1, sizeof *meter);
    data->values = gs_reserve(stash->pool, data->values, &stash->value_capacity, at + 1,
                              (size_t)data->width * sizeof(float));
    data->meters[at] = *meter;
    return data->values + at * data->width;
}

bool gs_is_sampled(const gs_meter *meter, int64_t meters) {
    return gs_below(gs_draw(0, meter->key), meters) < SAMPLED_METERS;
}

void gs_sort_keys(uint64_t *keys, int64_t count) {
    qsort(keys, (size_t)count, sizeof *keys, gs_rising_u64);
}

bool gs_is_among(const gs_meter *meter, const uint64_t *sorted_keys, int64_t count) {
    return bsearch(&meter->key, sorted_keys, (size_t)count, sizeof *sorted_keys, gs_rising_u64);
}
