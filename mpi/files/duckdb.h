// Runs SQL in DuckDB, which reads and writes Parquet. Its library is optional and large, so it is
// loaded only when a Parquet file turns up. Not collective.
#pragma once

#include "src/arrow/interface.h"
#include "src/base/pool.h"

typedef struct gs_query gs_query;

// Call it before MPI starts. conda's DuckDB needs the C++ library that lies beside it, and MPI's
// plug-ins would load the system's older one in its place.
void gs_duckdb_prepare(void);
// Fails, and says what to install, if there is no such library.
gs_status gs_duckdb_load(gs_error *error);

// Rows are made only as they are asked for. The query ends with the pool.
gs_status gs_query_run(gs_pool *pool, const char *sql, gs_query **made, gs_error *error);
const struct ArrowSchema *gs_query_schema(const gs_query *query);
// The batch lasts until the next call, and is null after the last.
gs_status gs_query_next(gs_query *query, const struct ArrowArray **batch, gs_error *error);
// The first cell of the result, as text. It is empty if there is none.
gs_status gs_query_text(gs_pool *pool, const char *sql, const char **text, gs_error *error);

// A text in ', or a column's name in ".
const char *gs_sql_quoted(gs_pool *pool, char quote, const char *text);
// A file to read, in quotes, and such that DuckDB takes it for neither a pattern nor a URL.
const char *gs_sql_path(gs_pool *pool, const char *path);
