// The next draw of a generator, in the forms that made-up data need.
#pragma once

#include "src/base/random.h"

#include <stdbool.h>

static inline double gs_draw_between(gs_rng *rng, double least, double most) {
    return least + (most - least) * gs_uniform(gs_next(rng));
}

static inline bool gs_happens(gs_rng *rng, double chance) {
    return gs_uniform(gs_next(rng)) < chance;
}
