// Counts everything that makes the readings differ from the cells of the file.
#pragma once

#include "src/base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    // --repairs switches these.
    GS_ERROR_CODES,
    GS_ROLLOVERS,
    GS_REGISTER_JUMPS,
    GS_STRAY_DATES,
    GS_PARTIAL_STEPS,
    // These follow from the readings' intervals, or from other options.
    GS_EXACT_REPEATS,
    GS_REPEATED_HOURS,
    GS_SPREAD_READINGS,
    GS_OPEN_BILLS,
    GS_SUMMED_ROWS,
    GS_REPLACED_ROWS,
    GS_ROWS_LEFT_OUT,
    GS_MARKED_MISSING,
    GS_IMPOSSIBLE_TIMES,
    GS_UNJOINED_METERS,
    GS_REPAIR_KINDS
} gs_repair;

typedef struct {
    const char *name;    // for --json; with - for _, it is that of --repairs
    const char *wording; // follows the count
} gs_repair_title;

extern const gs_repair_title gs_repair_titles[GS_REPAIR_KINDS];

typedef struct {
    unsigned forbidden; // a bit for each kind
    int64_t count[GS_REPAIR_KINDS];
} gs_repairs;

// `allowed` is the text of --repairs, or null for all.
gs_status gs_repairs_parse(const char *allowed, gs_repairs *repairs, gs_error *error);

static inline bool gs_may_repair(const gs_repairs *repairs, gs_repair kind) {
    return !(repairs->forbidden >> kind & 1);
}

// As gs_whole_step, but counted, and missing where that would take a forbidden repair.
double gs_repair_step(gs_repairs *repairs, double sum, int64_t observed, int64_t expected);
