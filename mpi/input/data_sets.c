#include "mpi/input/data_sets.h"

#include "mpi/store/dataset_file.h"
#include "mpi/store/dataset_reader.h"
#include "src/schema/names.h"

#include <stdlib.h>

typedef struct {
    const char *name; // comes first, for gs_feature_order
    int64_t column;
} feature;

typedef struct {
    gs_source as_saved;
    feature *sorted;
    bool in_order;
} table;

typedef struct {
    table *tables;
    int count, current;
    float *row;
} table_chain;

static gs_status open_table(gs_job *job, gs_pool *pool, const char *path, table *opened) {
    GS_TRY(gs_dataset_open(job, pool, &path, 1, path, &opened->as_saved));
    const gs_columns *calendar = &opened->as_saved.calendar;
    if (calendar->kind != GS_NAMED_COLUMNS)
        return GS_OK;
    opened->sorted = GS_NEW(pool, feature, calendar->steps);
    for (int64_t j = 0; j < calendar->steps; j++)
        opened->sorted[j] = (feature){calendar->names[j], j};
    qsort(opened->sorted, (size_t)calendar->steps, sizeof(feature), gs_feature_order);
    opened->in_order = true;
    for (int64_t j = 0; j < calendar->steps; j++)
        opened->in_order &= opened->sorted[j].column == j;
    return GS_OK;
}

static gs_status check_like_first(const table *first, const table *other, gs_error *error) {
    const int64_t width = first->as_saved.width,
                  other_width = other->sorted ? other->as_saved.width : 0;
    for (int64_t j = 0; j < width || j < other_width; j++) {
        const int order = j == width ? 1
                          : j == other_width
                              ? -1
                              : gs_feature_order(&first->sorted[j], &other->sorted[j]);
        if (order)
            return GS_FAIL(error,
                           "%s: its columns differ from those of %s, since only one has the "
                           "feature '%s'",
                           other->as_saved.name, first->as_saved.name,
                           (order < 0 ? first : other)->sorted[j].name);
    }
    return GS_OK;
}

static void sort_row(const table *from, float *scratch, gs_meter *meter, float *row) {
    const int64_t width = from->as_saved.width;
    memcpy(scratch, row, (size_t)width * sizeof *row);
    for (int64_t j = 0; j < width; j++)
        row[j] = scratch[from->sorted[j].column];
    gs_meter_fingerprint(meter, row, width);
}

static gs_status next_rows(gs_job *job, void *self, gs_block *block) {
    table_chain *chain = self;
    const table *from = &chain->tables[chain->current];
    GS_TRY(gs_source_next(job, &from->as_saved, block));
    for (int64_t i = 0; i < block->count; i++) {
        block->meters[i].origin |= (uint64_t)chain->current << GS_ROW_BITS;
        if (!from->in_order)
            sort_row(from, chain->row, &block->meters[i], block->values + i * from->as_saved.width);
    }
    if (block->last && chain->current + 1 < chain->count) {
        chain->current++;
        block->last = false;
    }
    return GS_OK;
}

static gs_status rewind_rows(gs_job *job, void *self) {
    table_chain *chain = self;
    for (int i = 0; i <= chain->current; i++)
        GS_TRY(gs_source_rewind(job, &chain->tables[i].as_saved));
    chain->current = 0;
    return GS_OK;
}

static const char *locate_row(gs_pool *pool, void *self, uint64_t origin) {
    const gs_source *from = &((table_chain *)self)->tables[origin >> GS_ROW_BITS].as_saved;
    return from->locate(pool, from->origin_self, origin & (((uint64_t)1 << GS_ROW_BITS) - 1));
}

static gs_source source_of(gs_pool *pool, table_chain *chain, const char *name) {
    const int64_t width = chain->tables->as_saved.width;
    const char **names = GS_NEW(pool, const char *, width);
    for (int64_t j = 0; j < width; j++)
        names[j] = chain->tables->sorted[j].name;
    chain->row = GS_NEW(pool, float, width);
    gs_source source = {.calendar = {GS_NAMED_COLUMNS, width, .names = names},
                        .width = width,
                        .name = name,
                        .self = chain,
                        .next = next_rows,
                        .rewind = rewind_rows,
                        .locate = locate_row,
                        .origin_self = chain};
    for (int i = 0; i < chain->count; i++)
        source.expected_rows += chain->tables[i].as_saved.expected_rows;
    return source;
}

gs_status gs_data_sets_open(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                            const char *name, gs_source *source) {
    table *tables = GS_NEW(pool, table, path_count);
    GS_TRY(open_table(job, pool, paths[0], tables));
    *source = tables->as_saved;
    if (!tables->sorted)
        return path_count > 1 ? gs_dataset_open(job, pool, paths, path_count, name, source) : GS_OK;
    for (int i = 1; i < path_count; i++) {
        GS_TRY(open_table(job, pool, paths[i], &tables[i]));
        GS_TRY(check_like_first(tables, &tables[i], &job->error));
    }
    table_chain *chain = GS_NEW(pool, table_chain, 1);
    *chain = (table_chain){tables, path_count};
    *source = source_of(pool, chain, name);
    return GS_OK;
}
