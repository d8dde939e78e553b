// Rows of one size that a rank sets aside and reads back in any order. The latest stay in memory,
// and the rest go to a file that has no name. Nothing here is collective.
#pragma once

#include "src/base/pool.h"

typedef struct gs_row_store gs_row_store;

// `folder` is that of --scratch, or null.
gs_row_store *gs_row_store_create(gs_pool *pool, int64_t width, const char *folder);
// Returns the row's number.
int64_t gs_row_store_add(gs_row_store *store, const float *values);
// Reads `count` rows with consecutive numbers.
void gs_row_store_read(gs_row_store *store, int64_t first, int64_t count, float *values);
// The first failure so far. After one, rows read as zeros, so ask before using any result.
gs_status gs_row_store_check(const gs_row_store *store, gs_error *error);
