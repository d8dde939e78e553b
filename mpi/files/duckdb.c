#include "mpi/files/duckdb.h"

#include "src/arrow/column.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

// DuckDB's duckdb_result. All its other types are pointers.
typedef struct {
    uint64_t counts[3];
    void *pointers[3];
} result;

// The part of DuckDB's C interface that is used, as of version 1.4. Its packages lack the header.
#define FUNCTIONS(ROW)                                                                             \
    ROW(int, create_config, (void **))                                                             \
    ROW(int, set_config, (void *, const char *, const char *))                                     \
    ROW(void, destroy_config, (void **))                                                           \
    ROW(int, open_ext, (const char *, void **, void *, char **))                                   \
    ROW(int, connect, (void *, void **))                                                           \
    ROW(void, disconnect, (void **))                                                               \
    ROW(int, prepare, (void *, const char *, void **))                                             \
    ROW(const char *, prepare_error, (void *))                                                     \
    ROW(void, destroy_prepare, (void **))                                                          \
    ROW(int, execute_prepared_streaming, (void *, result *))                                       \
    ROW(const char *, result_error, (result *))                                                    \
    ROW(void, destroy_result, (result *))                                                          \
    ROW(uint64_t, column_count, (result *))                                                        \
    ROW(const char *, column_name, (result *, uint64_t))                                           \
    ROW(void *, column_logical_type, (result *, uint64_t))                                         \
    ROW(int, get_type_id, (void *))                                                                \
    ROW(void, destroy_logical_type, (void **))                                                     \
    ROW(void *, fetch_chunk, (result))                                                             \
    ROW(uint64_t, data_chunk_get_size, (void *))                                                   \
    ROW(void *, data_chunk_get_vector, (void *, uint64_t))                                         \
    ROW(void *, vector_get_data, (void *))                                                         \
    ROW(const uint8_t *, vector_get_validity, (void *))                                            \
    ROW(void, destroy_data_chunk, (void **))                                                       \
    ROW(void, connection_get_arrow_options, (void *, void **))                                     \
    ROW(void, destroy_arrow_options, (void **))                                                    \
    ROW(void *, to_arrow_schema, (void *, void **, const char **, uint64_t, struct ArrowSchema *)) \
    ROW(void *, data_chunk_to_arrow, (void *, void *, struct ArrowArray *))                        \
    ROW(const char *, error_data_message, (void *))                                                \
    ROW(void, destroy_error_data, (void **))

// NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarations
#define DECLARE(type, name, parameters) type(*name) parameters;
static struct { FUNCTIONS(DECLARE) } duckdb;

// One for the life of the process, since opening it takes longer than reading a small file.
static void *database;

struct gs_query {
    void *connection, *statement, *arrow_options;
    result result;
    struct ArrowSchema schema;
    struct ArrowArray batch;

    // Where DuckDB stores every column as Arrow does, a batch only points into its chunk.
    gs_pool *pool, *batch_pool;
    bool needs_conversion;
    void *chunk;
};

// DuckDB's numbers for its types. The integers, reals, timestamps, dates and times lie between the
// first two.
enum {
    TINYINT = 2,
    TIME = 14,
    VARCHAR = 17,
    TIMESTAMP_S = 20,
    TIMESTAMP_NS = 22,
    TIMESTAMP_TZ = 31
};

static bool is_stored_as_in_arrow(int type) {
    return (type >= TINYINT && type <= TIME) || type == VARCHAR ||
           (type >= TIMESTAMP_S && type <= TIMESTAMP_NS) || type == TIMESTAMP_TZ;
}

static const char *library_path(void) {
    const char *chosen = getenv("GRIDSIFT_DUCKDB");
    return chosen ? chosen : access(GS_DUCKDB_LIBRARY, F_OK) ? "libduckdb.so" : GS_DUCKDB_LIBRARY;
}

void gs_duckdb_prepare(void) {
    GS_SCRATCH(scratch);
    const char *path = library_path(), *slash = strrchr(path, '/');
    if (slash)
        dlopen(gs_format(scratch, "%.*s/libstdc++.so.6", (int)(slash - path), path), RTLD_LAZY);
}

static bool find_functions(void *library) {
#define LIST(type, name, parameters) {"duckdb_" #name, &duckdb.name},
    const struct {
        const char *name;
        void *pointer;
    } functions[] = {FUNCTIONS(LIST)};
    for (int i = 0; i < GS_COUNT(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return false;
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return true;
}

gs_status gs_duckdb_load(gs_error *error) {
    // One thread is enough, since ranks fill the cores. Nothing may be downloaded, kept after use,
    // or left in the user's folder. Texts are quickest as views. One damaged file must not keep the
    // next from being read.
    static const char *const SETTINGS[][2] = {{"threads", "1"},
                                              {"autoinstall_known_extensions", "false"},
                                              {"autoload_known_extensions", "false"},
                                              {"enable_external_file_cache", "false"},
                                              {"temp_directory", ""},
                                              {"arrow_output_version", "1.4"},
                                              {"produce_arrow_string_view", "true"},
                                              {"disable_database_invalidation", "true"}};
    if (database)
        return GS_OK;
    void *library = dlopen(library_path(), RTLD_LAZY), *settings;
    if (!library || !find_functions(library))
        return GS_FAIL(error,
                       "Parquet needs DuckDB's library, libduckdb 1.4 or later; install it from "
                       "conda-forge, and name its file in GRIDSIFT_DUCKDB (%s)",
                       dlerror());
    duckdb.create_config(&settings);
    for (int i = 0; i < GS_COUNT(SETTINGS); i++)
        duckdb.set_config(settings, SETTINGS[i][0], SETTINGS[i][1]);
    const bool failed = duckdb.open_ext(NULL, &database, settings, NULL);
    duckdb.destroy_config(&settings);
    return failed ? GS_FAIL(error, "DuckDB, which reads and writes Parquet, did not start") : GS_OK;
}

// Later lines of a message quote the SQL, which the user never saw.
static gs_status fail_with(const char *message, gs_error *error) {
    message = message ? message : "no cause is given";
    return GS_FAIL(error, "%.*s", (int)strcspn(message, "\n"), message);
}

static gs_status check_conversion(void *failure, gs_error *error) {
    const gs_status status = failure ? fail_with(duckdb.error_data_message(failure), error) : GS_OK;
    duckdb.destroy_error_data(&failure);
    return status;
}

static void end_query(void *resource) {
    gs_query *query = resource;
    gs_release_arrow_array(&query->batch);
    duckdb.destroy_data_chunk(&query->chunk);
    gs_release_arrow_schema(&query->schema);
    duckdb.destroy_arrow_options(&query->arrow_options);
    duckdb.destroy_result(&query->result);
    duckdb.destroy_prepare(&query->statement);
    duckdb.disconnect(&query->connection);
}

static gs_status describe_result(gs_query *query, gs_error *error) {
    GS_SCRATCH(scratch);
    const uint64_t count = duckdb.column_count(&query->result);
    void **types = GS_NEW(scratch, void *, (int64_t)count);
    const char **names = GS_NEW(scratch, const char *, (int64_t)count);
    for (uint64_t c = 0; c < count; c++) {
        types[c] = duckdb.column_logical_type(&query->result, c);
        query->needs_conversion |= !is_stored_as_in_arrow(duckdb.get_type_id(types[c]));
        names[c] = duckdb.column_name(&query->result, c);
    }
    duckdb.connection_get_arrow_options(query->connection, &query->arrow_options);
    void *failure =
        duckdb.to_arrow_schema(query->arrow_options, types, names, count, &query->schema);
    for (uint64_t c = 0; c < count; c++)
        duckdb.destroy_logical_type(&types[c]);
    return check_conversion(failure, error);
}

gs_status gs_query_run(gs_pool *pool, const char *sql, gs_query **made, gs_error *error) {
    GS_TRY(gs_duckdb_load(error));
    gs_query *query = *made = GS_NEW(pool, gs_query, 1);
    query->pool = pool;
    gs_pool_defer(pool, end_query, query);
    if (duckdb.connect(database, &query->connection))
        return fail_with(NULL, error);
    if (duckdb.prepare(query->connection, sql, &query->statement))
        return fail_with(duckdb.prepare_error(query->statement), error);
    if (duckdb.execute_prepared_streaming(query->statement, &query->result))
        return fail_with(duckdb.result_error(&query->result), error);
    return describe_result(query, error);
}

const struct ArrowSchema *gs_query_schema(const gs_query *query) {
    return &query->schema;
}

// DuckDB's long texts end in a pointer, where Arrow's views have a buffer's number and an offset.
// So each becomes a buffer of its own.
static void turn_texts_into_views(gs_arrow_view *views, struct ArrowArray *column) {
    const uint8_t *present = column->buffers[0];
    for (int64_t i = 0; i < column->length; i++)
        if ((!present || gs_arrow_bit(present, i)) && views[i].size > GS_LONGEST_IN_VIEW) {
            memcpy(&column->buffers[column->n_buffers], &views[i].buffer, sizeof(void *));
            views[i].buffer = (int32_t)column->n_buffers++ - 2;
            views[i].offset = 0;
        }
}

static void point_batch_at_chunk(gs_query *query) {
    gs_pool_destroy(query->batch_pool);
    gs_pool *pool = query->batch_pool = gs_pool_create(query->pool);
    const int64_t width = query->schema.n_children;
    const int64_t length = (int64_t)duckdb.data_chunk_get_size(query->chunk);
    query->batch = (struct ArrowArray){.length = length,
                                       .n_children = width,
                                       .children = GS_NEW(pool, struct ArrowArray *, width)};
    struct ArrowArray *columns = GS_NEW(pool, struct ArrowArray, width);
    for (int64_t c = 0; c < width; c++) {
        void *vector = duckdb.data_chunk_get_vector(query->chunk, (uint64_t)c);
        void *values = duckdb.vector_get_data(vector);
        const bool is_text = !strcmp(query->schema.children[c]->format, "vu");
        const void **buffers = gs_alloc_unset(pool, 2 + is_text * length, sizeof *buffers);
        buffers[0] = duckdb.vector_get_validity(vector);
        buffers[1] = values;
        columns[c] = (struct ArrowArray){
            .length = length, .null_count = -1, .n_buffers = 2, .buffers = buffers};
        if (is_text)
            turn_texts_into_views(values, &columns[c]);
        query->batch.children[c] = &columns[c];
    }
}

gs_status gs_query_next(gs_query *query, const struct ArrowArray **batch, gs_error *error) {
    gs_release_arrow_array(&query->batch);
    duckdb.destroy_data_chunk(&query->chunk);
    query->chunk = duckdb.fetch_chunk(query->result);
    *batch = query->chunk ? &query->batch : NULL;
    if (!query->chunk) {
        const char *message = duckdb.result_error(&query->result);
        return message ? fail_with(message, error) : GS_OK;
    }
    if (query->needs_conversion)
        return check_conversion(
            duckdb.data_chunk_to_arrow(query->arrow_options, query->chunk, &query->batch), error);
    point_batch_at_chunk(query);
    return GS_OK;
}

gs_status gs_query_text(gs_pool *pool, const char *sql, const char **text, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_query *query;
    const struct ArrowArray *batch;
    gs_arrow_column *column;
    GS_TRY(gs_query_run(scratch, sql, &query, error));
    GS_TRY(gs_query_next(query, &batch, error));
    GS_TRY(gs_arrow_column_open(scratch, query->schema.children[0], NULL, '.', &column, error));
    gs_cell cell = {"", 0};
    char room[GS_CELL_ROOM];
    if (batch)
        gs_arrow_cells(column, batch->children[0], 0, 1, &cell, 1, &room);
    *text = gs_cell_copy(pool, cell);
    return GS_OK;
}

const char *gs_sql_quoted(gs_pool *pool, char quote, const char *text) {
    gs_text quoted = {.pool = pool};
    gs_text_add_quoted(&quoted, quote, text, (int64_t)strlen(text));
    return quoted.bytes;
}

const char *gs_sql_path(gs_pool *pool, const char *path) {
    gs_text plain = {.pool = pool};
    gs_text_add(&plain, "%s", *path == '/' ? "" : "./");
    for (; *path; path++)
        gs_text_add(&plain, strchr("*?[", *path) ? "[%c]" : "%c", *path);
    return gs_sql_quoted(pool, '\'', plain.bytes);
}
