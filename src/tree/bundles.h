// Exclusive feature bundling. A sparse feature has one usual bin, which holds most rows. Features
// that never leave their usual bins in the same row can share a byte, each with its own range of
// the byte's values, so that one histogram update serves them all. No conflict is allowed, so
// nothing is lost, and each rank may bundle in its own way.
#pragma once

#include "src/tree/binned_columns.h"

// Where a feature is stored in a row.
typedef struct {
    int32_t byte;
    uint8_t offset;    // added to its bins in a bundle; 0 if it has the byte to itself
    uint8_t usual_bin; // in a bundle this bin is not stored: it adds nothing to the byte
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
