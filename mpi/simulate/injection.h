// Theft injected into honest readings.
#pragma once

#include "mpi/data/source.h"
#include "src/options/option.h"
#include "src/simulate/fieldwork.h"

enum { GS_BY_DAY, GS_BY_METER };
enum { GS_ZERO_SPAN, GS_KEEP_SPAN };

typedef struct {
    gs_sizes attacks;
    double share, least_factor, most_factor;
    int by, span;
    const gs_fieldwork *fieldwork; // may be null
} gs_injection;

// Not collective, but the same on every rank. By meter, the source has the same rows, some of them
// tampered with from an onset. By day, it has a row for each day of each meter, in the meter's
// group.
gs_status gs_injection_open(gs_pool *pool, const gs_injection *injection, uint64_t seed,
                            const gs_source *honest, gs_source *tampered, gs_error *error);
