// A table whose columns have types: a Parquet file, or one that a program holds in memory. Both
// come as Arrow batches. Not collective.
#pragma once

#include "src/arrow/interface.h"
#include "src/base/pool.h"

#include <stdbool.h>

// Some rows of a batch, which lasts until the next is asked for.
typedef struct {
    const struct ArrowArray *array; // null after the last
    int64_t first, count;
} gs_arrow_slice;

typedef struct {
    int64_t *child; // of the batches, for each of the table's columns that is in use
    void *self;
    gs_status (*next)(void *self, gs_arrow_slice *slice, gs_error *error);
} gs_table_scan;

typedef struct gs_typed_table gs_typed_table;

struct gs_typed_table {
    const char *name;
    const struct ArrowSchema *schema;
    const char *zone; // of its times that have one, if the schema does not keep it; may be null
    int64_t rows;
    bool is_share; // each rank has rows of its own, and not all of them
    const void *self;
    // Of the rows from `begin` to before `end`. `used` has a flag for each column.
    gs_status (*scan)(gs_pool *pool, const gs_typed_table *table, const bool *used, int64_t begin,
                      int64_t end, gs_table_scan *scan, gs_error *error);
    const gs_typed_table *earlier; // in a program's list of them
};

// By its content, whatever its name.
gs_status gs_detect_parquet(const char *path, bool *found, gs_error *error);
// `below` is the end of the path, from the folder that the user named. A folder in it such as
// year=2024 adds a column, as in Spark and Hive.
gs_status gs_parquet_open(gs_pool *pool, const char *path, const char *below,
                          const gs_typed_table **opened, gs_error *error);

// Takes all the stream's batches without copying them, and releases them when the pool goes. The
// stream itself is released at once.
gs_status gs_memory_table_open(gs_pool *pool, const char *name, struct ArrowArrayStream *stream,
                               gs_typed_table **table, gs_error *error);
// Null if the list has none of that name.
const gs_typed_table *gs_memory_table_find(const gs_typed_table *latest, const char *name);
