// Exclusive feature bundling: sparse features that are never unusual in the same row share a byte,
// so that one histogram update serves them all. No conflict is allowed, so nothing is lost, and
// each rank may bundle in its own way.
#pragma once

#include "src/tree/binned_columns.h"

typedef struct {
    int32_t byte;      // of the row
    uint8_t offset;    // 0 for a feature stored as it is; else added to its bins, but for...
    uint8_t usual_bin; // ...this one, which is implied
} gs_placement;

// One rank's binned rows, row by row: the layout for building histograms.
typedef struct {
    int64_t bytes, stride; // in use, and from one row to the next
    const uint8_t *rows;
    const gs_placement *of; // [features]
    bool bundled;           // if not, feature f is byte f
} gs_bundled_rows;

gs_bundled_rows gs_bundle_rows(gs_pool *pool, const gs_bins *bins, const gs_binned_columns *columns,
                               bool may_bundle);
