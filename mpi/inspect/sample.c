#include "mpi/inspect/sample.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <stdlib.h>

enum { SAMPLED_METERS = 1000 };

bool gs_is_sampled(const gs_meter *meter, int64_t meters) {
    return gs_below(gs_draw(0, meter->key), meters) < SAMPLED_METERS;
}

void gs_sort_keys(uint64_t *keys, int64_t count) {
    qsort(keys, (size_t)count, sizeof *keys, gs_rising_u64);
}

bool gs_is_among(const gs_meter *meter, const uint64_t *sorted_keys, int64_t count) {
    return bsearch(&meter->key, sorted_keys, (size_t)count, sizeof *sorted_keys, gs_rising_u64);
}
