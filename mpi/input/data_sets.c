#include "mpi/input/data_sets.h"

#include "mpi/store/dataset_file.h"
#include "src/schema/names.h"

typedef struct {
    gs_source as_saved;
    gs_named_column *sorted;
    bool in_order;
} table;

typedef struct {
    table *tables;
    int count, current;
    float *row;
    gs_register_ends *no_ends; // for the sets without any, if others have them
} table_chain;

static table table_of(gs_pool *pool, const gs_source *set) {
    table found = {.as_saved = *set, .in_order = true};
    const gs_columns *calendar = &set->calendar;
    if (calendar->kind != GS_NAMED_COLUMNS)
        return found;
    found.sorted = gs_sort_features(pool, calendar->names, calendar->steps);
    for (int64_t j = 0; j < calendar->steps; j++)
        found.in_order &= found.sorted[j].column == j;
    return found;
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
    block->ends = block->ends ? block->ends : chain->no_ends;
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

static const char **sorted_names(gs_pool *pool, const table *of) {
    const char **names = GS_NEW(pool, const char *, of->as_saved.width);
    for (int64_t j = 0; j < of->as_saved.width; j++)
        names[j] = of->sorted[j].name;
    return names;
}

gs_status gs_data_sets_chain(gs_job *job, gs_pool *pool, const gs_source *sets, int count,
                             const char *name, gs_source *source) {
    table_chain *chain = GS_NEW(pool, table_chain, 1);
    *chain = (table_chain){.tables = GS_NEW(pool, table, count),
                           .count = count,
                           .row = GS_NEW(pool, float, sets->width)};
    *source = (gs_source){.calendar = sets->calendar,
                          .width = sets->width,
                          .name = name,
                          .self = chain,
                          .next = next_rows,
                          .rewind = rewind_rows,
                          .locate = locate_row,
                          .origin_self = chain};
    for (int i = 0; i < count; i++) {
        chain->tables[i] = table_of(pool, &sets[i]);
        if (chain->tables->sorted)
            GS_TRY(check_like_first(chain->tables, &chain->tables[i], &job->error));
        source->expected_rows += sets[i].expected_rows;
        source->has_ends |= sets[i].has_ends;
    }
    if (chain->tables->sorted)
        source->calendar.names = sorted_names(pool, chain->tables);
    if (source->has_ends)
        chain->no_ends = GS_NEW(pool, gs_register_ends, gs_block_rows(sets->width));
    return GS_OK;
}
