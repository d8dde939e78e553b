#include "mpi/api/library_result.h"

#include "mpi/api/result.h"

#include <string.h>

typedef struct {
    const char *name;
    double *numbers;
    const char **texts;
    bool is_whole;
} kept_column;

struct gridsift_table {
    const char *name;
    int64_t rows, column_count;
    kept_column *columns;
};

struct gridsift_result {
    gs_pool *pool;
    json_t *object;
    const char *json;
    gridsift_table tables[GS_MOST_RESULT_TABLES];
    int table_count;
};

enum { TEXT_BLOCK_BYTES = 1 << 16 };

// Packs many short texts into each allocation.
typedef struct {
    gs_pool *pool;
    char *next;
    size_t room;
} text_store;

static const char *keep_text(text_store *store, const char *text) {
    if (!text || !*text)
        return "";
    const size_t size = strlen(text) + 1;
    if (!store->next || size > store->room) {
        store->room = size + TEXT_BLOCK_BYTES;
        store->next = gs_alloc_unset(store->pool, (int64_t)store->room, 1);
    }
    const char *kept = memcpy(store->next, text, size);
    store->next += size;
    store->room -= size;
    return kept;
}

static gridsift_table keep_table(text_store *store, const gs_result_table *table) {
    gs_pool *pool = store->pool;
    kept_column *columns = GS_NEW(pool, kept_column, table->column_count);
    for (int64_t c = 0; c < table->column_count; c++) {
        columns[c].name = keep_text(store, table->columns[c].name);
        columns[c].is_whole = !table->columns[c].decimals;
        if (table->columns[c].decimals == GS_TEXT_CELLS)
            columns[c].texts = GS_NEW(pool, const char *, table->rows);
        else
            columns[c].numbers = GS_NEW(pool, double, table->rows);
    }
    gs_result_cell *cells = GS_NEW(pool, gs_result_cell, table->column_count);
    for (int64_t row = 0; row < table->rows; row++) {
        GS_SCRATCH(scratch);
        gs_result_row(table, row, scratch, cells);
        for (int64_t c = 0; c < table->column_count; c++)
            if (columns[c].texts)
                columns[c].texts[row] = keep_text(store, cells[c].text);
            else if (columns[c].numbers)
                columns[c].numbers[row] = cells[c].number;
    }
    return (gridsift_table){keep_text(store, table->name), table->rows, table->column_count,
                            columns};
}

gridsift_result *gs_result_keep(const gs_call *call) {
    gs_pool *pool = gs_pool_create(NULL);
    gridsift_result *result = GS_NEW(pool, gridsift_result, 1);
    *result = (gridsift_result){.pool = pool,
                                .object = json_incref(call->result),
                                .json = gs_json_text(pool, call->result),
                                .table_count = call->table_count};
    text_store store = {.pool = pool};
    for (int t = 0; t < call->table_count; t++)
        result->tables[t] = keep_table(&store, &call->tables[t]);
    return result;
}

const char *gridsift_result_json(const gridsift_result *result) {
    return result->json;
}

double gridsift_result_number(const gridsift_result *result, const char *path) {
    return gs_number_at(result->object, path);
}

const gridsift_table *gridsift_result_table(const gridsift_result *result, const char *name) {
    for (int t = 0; t < result->table_count; t++)
        if (!strcmp(result->tables[t].name, name))
            return &result->tables[t];
    return NULL;
}

const char *gridsift_result_table_name(const gridsift_result *result, int table) {
    return table >= 0 && table < result->table_count ? result->tables[table].name : NULL;
}

void gridsift_result_destroy(gridsift_result *result) {
    if (!result)
        return;
    json_decref(result->object);
    gs_pool_destroy(result->pool);
}

int64_t gridsift_table_rows(const gridsift_table *table) {
    return table->rows;
}

int64_t gridsift_table_columns(const gridsift_table *table) {
    return table->column_count;
}

const char *gridsift_table_column_name(const gridsift_table *table, int64_t column) {
    return column >= 0 && column < table->column_count ? table->columns[column].name : NULL;
}

static kept_column find_column(const gridsift_table *table, const char *name) {
    for (int64_t c = 0; c < table->column_count; c++)
        if (!strcmp(table->columns[c].name, name))
            return table->columns[c];
    return (kept_column){0};
}

const double *gridsift_table_numbers(const gridsift_table *table, const char *name) {
    return find_column(table, name).numbers;
}

int gridsift_table_is_whole(const gridsift_table *table, const char *name) {
    return find_column(table, name).is_whole;
}

const char *const *gridsift_table_texts(const gridsift_table *table, const char *name) {
    return find_column(table, name).texts;
}
