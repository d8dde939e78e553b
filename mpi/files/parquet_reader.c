#include "mpi/files/typed_table.h"

#include "mpi/files/duckdb.h"
#include "src/base/text_buffer.h"
#include "src/text/cell.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

typedef struct {
    const char *path;     // in SQL
    const char **columns; // an expression for each
} parquet_file;

typedef struct {
    gs_query *query;
    const char *name;
    int64_t rows_left;
} file_scan;

gs_status gs_detect_parquet(const char *path, bool *found, gs_error *error) {
    static const char SIGNATURE[] = "PAR1\x15";
    GS_SCRATCH(scratch);
    char start[sizeof SIGNATURE] = "";
    const int descriptor = gs_pool_own_descriptor(scratch, open(path, O_RDONLY | O_CLOEXEC));
    // A path through a zip archive is no directory's.
    const bool failed =
        descriptor < 0 ? errno != ENOTDIR : read(descriptor, start, sizeof start - 1) < 0;
    *found = !strcmp(start, SIGNATURE);
    return failed ? GS_FAIL(error, "%s: cannot read it: %s", path, strerror(errno)) : GS_OK;
}

static gs_status unless_damaged(gs_status status, const char *name, gs_error *error) {
    if (status == GS_OK)
        return GS_OK;
    const gs_error cause = *error;
    if (strstr(cause.message, strerror(EIO)) || strstr(cause.message, strerror(ESTALE)))
        return GS_FAIL(error, "%s: cannot read it: %.300s", name, cause.message);
    return GS_FAIL(
        error, "%s: this Parquet file is cut short or damaged; copy or export it again (%.300s)",
        name, cause.message);
}

// Older writers store texts as plain bytes.
static const char *rows_of(gs_pool *pool, const parquet_file *file) {
    return gs_format(pool, "read_parquet(%s, hive_partitioning = false, binary_as_string = true)",
                     file->path);
}

static gs_status next_slice(void *self, gs_arrow_slice *slice, gs_error *error) {
    file_scan *scan = self;
    *slice = (gs_arrow_slice){0};
    gs_status status = gs_query_next(scan->query, &slice->array, error);
    if (status == GS_OK && slice->array)
        scan->rows_left -= slice->count = slice->array->length;
    else if (status == GS_OK && scan->rows_left)
        status = GS_FAIL(error, "it holds another number of rows than it says");
    return unless_damaged(status, scan->name, error);
}

// DuckDB passes over the row groups that lie outside the range, and the columns that are not named.
static gs_status scan_file(gs_pool *pool, const gs_typed_table *table, const bool *used,
                           int64_t begin, int64_t end, gs_table_scan *scan, gs_error *error) {
    const parquet_file *file = table->self;
    file_scan *self = GS_NEW(pool, file_scan, 1);
    *self = (file_scan){.name = table->name, .rows_left = end - begin};
    *scan = (gs_table_scan){GS_NEW(pool, int64_t, table->schema->n_children), self, next_slice};
    gs_text sql = {.pool = pool};
    int64_t count = 0;
    for (int64_t c = 0; c < table->schema->n_children; c++)
        if (used[c]) {
            gs_text_add(&sql, "%s %s", count ? "," : "SELECT", file->columns[c]);
            scan->child[c] = count++;
        }
    gs_text_add(&sql, "%s FROM %s", count ? "" : "SELECT 0", rows_of(pool, file));
    if (begin > 0 || end < table->rows)
        gs_text_add(&sql, " WHERE file_row_number >= %" PRId64 " AND file_row_number < %" PRId64,
                    begin, end);
    return unless_damaged(gs_query_run(pool, sql.bytes, &self->query, error), table->name, error);
}

static bool has_column(const struct ArrowSchema *schema, const char *name) {
    for (int64_t c = 0; c < schema->n_children; c++)
        if (!strcasecmp(schema->children[c]->name, name))
            return true;
    return false;
}

// The file's own columns, and then one for each of its folders whose name is NAME=VALUE.
static gs_status list_columns(gs_pool *pool, const char *below, parquet_file *file,
                              gs_typed_table *table, gs_error *error) {
    GS_SCRATCH(scratch);
    gs_query *query;
    const char *all = gs_format(scratch, "SELECT * FROM %s LIMIT 0", rows_of(scratch, file));
    GS_TRY(gs_query_run(scratch, all, &query, error));
    const struct ArrowSchema *own = gs_query_schema(query);
    const int64_t most = own->n_children + (int64_t)strlen(below);
    struct ArrowSchema *types = GS_NEW(pool, struct ArrowSchema, most + 1), *schema = types + most;
    file->columns = GS_NEW(pool, const char *, most);
    int64_t count = 0;
    for (; count < own->n_children; count++) {
        const struct ArrowSchema *type = own->children[count];
        types[count] = (struct ArrowSchema){gs_format(pool, "%s", type->format),
                                            gs_format(pool, "%s", type->name)};
        file->columns[count] = gs_sql_quoted(pool, '"', type->name);
    }
    for (const char *end; (end = strchr(below, '/')); below = end + 1) {
        char *name = gs_cell_copy(pool, (gs_cell){below, end - below}), *value = strchr(name, '=');
        if (!value)
            continue;
        *value++ = 0;
        if (has_column(own, name))
            continue;
        types[count] = (struct ArrowSchema){"vu", name};
        file->columns[count++] =
            gs_format(pool, "nullif(url_decode(%s), '__HIVE_DEFAULT_PARTITION__')",
                      gs_sql_quoted(scratch, '\'', value));
    }
    *schema = (struct ArrowSchema){"+s", .n_children = count,
                                   .children = GS_NEW(pool, struct ArrowSchema *, count)};
    for (int64_t c = 0; c < count; c++)
        schema->children[c] = &types[c];
    table->schema = schema;
    return GS_OK;
}

// Parquet itself keeps only instants. Arrow's writers add their schema, in which the name of a zone
// stands after its length and before a zero. Without one such name, the times are in UTC.
static gs_status find_zone(gs_pool *pool, const parquet_file *file, gs_typed_table *table,
                           gs_error *error) {
    static const char ZONE[] =
        "\\\\x00((?:Africa|America|Antarctica|Asia|Atlantic|Australia|Brazil|"
        "Canada|Etc|Europe|Indian|Pacific|US)/[\\w/+-]+|[CEW]ET|PRC|"
        "[+-]\\d\\d:\\d\\d)\\\\x00";
    bool zoned = false;
    for (int64_t c = 0; c < table->schema->n_children; c++) {
        const char *format = table->schema->children[c]->format;
        zoned |= !strncmp(format, "ts", 2) && strlen(format) > strlen("tsu:");
    }
    const char *sql = gs_format(
        pool,
        "SELECT zones[1] FROM (SELECT list_distinct(regexp_extract_all(try(from_base64(decode("
        "value)))::VARCHAR, '%s', 1)) AS zones FROM parquet_kv_metadata(%s) WHERE key = "
        "'ARROW:schema') WHERE len(zones) = 1",
        ZONE, file->path);
    const char *zone = "";
    if (zoned)
        GS_TRY(gs_query_text(pool, sql, &zone, error));
    table->zone = *zone ? zone : "UTC";
    return GS_OK;
}

static gs_status describe(gs_pool *pool, const char *below, parquet_file *file,
                          gs_typed_table *table, gs_error *error) {
    const char *rows;
    GS_TRY(list_columns(pool, below, file, table, error));
    GS_TRY(gs_query_text(
        pool, gs_format(pool, "SELECT num_rows FROM parquet_file_metadata(%s)", file->path), &rows,
        error));
    if ((table->rows = gs_cell_whole(gs_cell_of(rows))) < 0)
        return GS_FAIL(error, "it does not say how many rows it has");
    return find_zone(pool, file, table, error);
}

gs_status gs_parquet_open(gs_pool *pool, const char *path, const char *below,
                          const gs_typed_table **opened, gs_error *error) {
    GS_TRY(gs_error_within(error, gs_duckdb_load(error), path));
    parquet_file *file = GS_NEW(pool, parquet_file, 1);
    file->path = gs_sql_path(pool, path);
    gs_typed_table *table = GS_NEW(pool, gs_typed_table, 1);
    *opened = table;
    *table = (gs_typed_table){.name = path, .self = file, .scan = scan_file};
    return unless_damaged(describe(pool, below, file, table, error), path, error);
}
