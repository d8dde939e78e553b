// A few features of a few rows, turned so that a vector holds one feature of many rows.
#pragma once

#include "src/base/simd.h"
#include "src/base/table.h"

enum { GS_TILE_FEATURES = 16, GS_TILE_ROWS = 64 };

// Aligned to 64 bytes.
typedef float gs_tile[GS_TILE_FEATURES][GS_TILE_ROWS];

// Takes the rows from `first_row` on, and the features in [first_feature, features). Whatever lies
// past the last of either is zero.
void gs_load_tile(gs_simd simd, const gs_rows *rows, int64_t first_row, int64_t first_feature,
                  int64_t features, gs_tile tile);
