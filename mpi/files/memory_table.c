#include "mpi/files/typed_table.h"

#include "src/base/numeric.h"

#include <string.h>

typedef struct batch_list {
    struct ArrowArray array;
    struct batch_list *next;
} batch_list;

typedef struct {
    const batch_list *batch;
    int64_t begin, end; // counted from the start of that batch
} cursor;

static gs_status next_slice(void *self, gs_arrow_slice *slice, gs_error *error) {
    (void)error;
    cursor *at = self;
    *slice = (gs_arrow_slice){0};
    for (; at->batch && !slice->array; at->batch = at->batch->next) {
        const struct ArrowArray *array = &at->batch->array;
        const int64_t first = gs_max(at->begin, 0), end = gs_min(at->end, array->length);
        if (first < end)
            *slice = (gs_arrow_slice){array, array->offset + first, end - first};
        at->begin -= array->length;
        at->end -= array->length;
    }
    return GS_OK;
}

static gs_status scan_batches(gs_pool *pool, const gs_typed_table *table, const bool *used,
                              int64_t begin, int64_t end, gs_table_scan *scan, gs_error *error) {
    (void)used, (void)error;
    *scan = (gs_table_scan){GS_NEW(pool, int64_t, table->schema->n_children),
                            gs_copy(pool, &(cursor){table->self, begin, end}, 1, sizeof(cursor)),
                            next_slice};
    for (int64_t c = 0; c < table->schema->n_children; c++)
        scan->child[c] = c;
    return GS_OK;
}

static gs_status stream_failed(struct ArrowArrayStream *stream, gs_error *error) {
    const char *cause = stream->get_last_error(stream);
    return GS_FAIL(error, "cannot read it: %s", cause ? cause : "its source gives no cause");
}

static gs_status take_batches(gs_pool *pool, struct ArrowArrayStream *stream, gs_typed_table *table,
                              gs_error *error) {
    struct ArrowSchema *schema = GS_NEW(pool, struct ArrowSchema, 1);
    gs_pool_defer(pool, gs_release_arrow_schema, schema);
    if (stream->get_schema(stream, schema))
        return stream_failed(stream, error);
    if (strcmp(schema->format, "+s") != 0)
        return GS_FAIL(error, "it is a single column, not a table");
    table->schema = schema;
    batch_list *batch = GS_NEW(pool, batch_list, 1);
    for (table->self = batch;; batch = batch->next = GS_NEW(pool, batch_list, 1)) {
        gs_pool_defer(pool, gs_release_arrow_array, &batch->array);
        if (stream->get_next(stream, &batch->array))
            return stream_failed(stream, error);
        if (!batch->array.release) {
            batch->array = (struct ArrowArray){0};
            return GS_OK;
        }
        table->rows += batch->array.length;
    }
}

gs_status gs_memory_table_open(gs_pool *pool, const char *name, struct ArrowArrayStream *stream,
                               gs_typed_table **table, gs_error *error) {
    *table = GS_NEW(pool, gs_typed_table, 1);
    **table = (gs_typed_table){.name = gs_format(pool, "%s", name), .scan = scan_batches};
    if (!stream || !stream->release)
        return GS_FAIL_USAGE(error, "%s: its stream is missing, or was used before", name);
    const gs_status status = take_batches(pool, stream, *table, error);
    stream->release(stream);
    return gs_error_within(error, status, name);
}

const gs_typed_table *gs_memory_table_find(const gs_typed_table *latest, const char *name) {
    while (latest && strcmp(latest->name, name) != 0)
        latest = latest->earlier;
    return latest;
}
