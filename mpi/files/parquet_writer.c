#include "mpi/files/duckdb.h"
#include "mpi/files/table_formats.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <inttypes.h>
#include <string.h>

// A row group is held in memory until it is written.
enum { GROUP_CELLS = 1 << 22, FEWEST_GROUP_ROWS = 2048, MOST_GROUP_ROWS = 122880 };

static const char *rows_of_draft(gs_pool *pool, const char *draft, const char *kinds) {
    gs_text sql = {.pool = pool};
    gs_text_add(
        &sql,
        "read_csv(%s, header = true, delim = ',', quote = '\"', escape = '\"', comment = '', "
        "skip = 0, compression = 'none', hive_partitioning = false, max_line_size = "
        "33554432, buffer_size = 33554432, auto_type_candidates = ['BIGINT', 'DOUBLE', "
        "'DATE', 'TIMESTAMP'], sample_size = %d, types = [",
        gs_sql_path(pool, draft), strlen(kinds) > 1 ? 1 : -1);
    for (const char *kind = kinds; *kind; kind++)
        gs_text_add(&sql, "%s'%s'", kind > kinds ? ", " : "",
                    *kind == GS_TEXT_COLUMN    ? "VARCHAR"
                    : *kind == GS_WHOLE_COLUMN ? "BIGINT"
                                               : "DOUBLE");
    gs_text_add(&sql, "])");
    return sql.bytes;
}

static gs_status write_parquet(const char *draft, const char *kinds, const char *path,
                               gs_error *error) {
    // The apostrophe that keeps a spreadsheet from running a text has no place here.
    static const char UNGUARDED[] = "regexp_replace(%s, '^''([=+@\\t\\r-])', '\\1') AS %s";
    GS_SCRATCH(scratch);
    const char *rows = rows_of_draft(scratch, draft, kinds), *written;
    gs_query *names;
    GS_TRY(gs_query_run(scratch, gs_format(scratch, "FROM %s LIMIT 0", rows), &names, error));
    const struct ArrowSchema *schema = gs_query_schema(names);
    gs_text sql = {.pool = scratch};
    for (int64_t c = 0; c < schema->n_children; c++) {
        const char *name = gs_sql_quoted(scratch, '"', schema->children[c]->name);
        gs_text_add(&sql, "%s %s", c ? "," : "COPY (SELECT",
                    !strcmp(schema->children[c]->format, "vu")
                        ? gs_format(scratch, UNGUARDED, name, name)
                        : name);
    }
    gs_text_add(
        &sql,
        " FROM %s) TO %s (FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false, "
        "ROW_GROUP_SIZE %" PRId64 ")",
        rows,
        gs_sql_quoted(scratch, '\'', gs_format(scratch, "%s%s", *path == '/' ? "" : "./", path)),
        gs_clamp(GROUP_CELLS / schema->n_children, FEWEST_GROUP_ROWS, MOST_GROUP_ROWS));
    return gs_query_text(scratch, sql.bytes, &written, error);
}

const gs_table_format gs_parquet_format = {"Parquet", "*.@(parquet|pq)", gs_duckdb_load,
                                           write_parquet, .locks_its_file = true};
