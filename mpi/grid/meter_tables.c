#include "mpi/grid/meter_tables.h"

#include "mpi/comm/directory.h"
#include "mpi/csv/side_table.h"
#include "src/base/numeric.h"

enum { ID, VALUE };

typedef struct {
    uint64_t key, value;
    bool disputed; // another row gives this meter another value
} attribute;

typedef struct {
    gs_directory rows;
    const char *path, *input;
    const char *wanted; // the categories to train on; null for areas
    int64_t meters, matched, kept;
} attribute_table;

static gs_status add_attribute(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    attribute_table *table = self;
    if (values[VALUE].present)
        ((attribute *)gs_directory_add(&table->rows, values[ID].key))->value =
            table->wanted ? gs_name_is_listed(values[VALUE].text, table->wanted)
                          : values[VALUE].key;
    return GS_OK;
}

gs_status gs_refuse_unmatched_ids(gs_job *job, const char *path, const char *readings) {
    return GS_FAIL(&job->error,
                   "%s: none of its IDs occurs in %s; IDs must match letter for letter, with any "
                   "leading zeros",
                   path, readings);
}

static gs_status check_matches(gs_job *job, const attribute_table *table) {
    int64_t counts[] = {table->meters, table->matched, table->kept};
    gs_sum_i64(job->comm, counts, GS_COUNT(counts));
    if (!gs_total(job->comm, table->rows.count))
        return GS_FAIL(&job->error, "%s: no row gives a meter's %s", table->path,
                       table->wanted ? "category" : "area");
    if (counts[0] && !counts[1])
        return gs_refuse_unmatched_ids(job, table->path, table->input);
    if (counts[1] && !counts[2])
        return GS_FAIL(&job->error,
                       "%s: no meter is of the category '%s'; name those to train on with "
                       "--category",
                       table->path, table->wanted);
    return GS_OK;
}

static gs_status join_block(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    attribute_table *table = self;
    attribute *found = GS_NEW(scratch, attribute, block->count);
    const uint64_t *keys = gs_keys_of(scratch, block->meters, block->count);
    gs_directory_look_up(job->comm, &table->rows, keys, block->count, found);
    gs_status status = GS_OK;
    for (int64_t i = 0; i < block->count; i++) {
        gs_meter *meter = &block->meters[i];
        if (found[i].disputed)
            status = GS_FAIL(&job->error, "%s: its rows for meter '%s' disagree; keep one",
                             table->path, meter->id);
        if (found[i].key && table->wanted)
            meter->left_out |= !found[i].value;
        else if (found[i].key)
            meter->area = found[i].value;
        table->matched += found[i].key != 0;
        table->kept += found[i].value != 0;
    }
    table->meters += block->count;
    GS_TRY(gs_job_agree(job, status));
    return block->last ? check_matches(job, table) : GS_OK;
}

static gs_status join(gs_job *job, gs_pool *pool, const gs_options *options, const char *path,
                      gs_field value, const char *wanted, gs_source *source) {
    const gs_field fields[] = {
        [ID] = {"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->input.id_column},
        [VALUE] = value};
    attribute_table *table = GS_NEW(pool, attribute_table, 1);
    *table = (attribute_table){{pool, sizeof(attribute)}, path, source->name, wanted};
    GS_TRY(gs_side_table_read(job, &options->input, path, fields, GS_COUNT(fields), add_attribute,
                              table));
    gs_directory_settle(job->comm, &table->rows);
    attribute *rows = table->rows.records;
    for (int64_t i = table->rows.count - 1; i > 0; i--)
        if (rows[i].key == rows[i - 1].key)
            rows[i - 1].disputed = rows[i].disputed || rows[i].value != rows[i - 1].value;
    *source = gs_source_filter(pool, source, join_block, table);
    return GS_OK;
}

gs_status gs_areas_join(gs_job *job, gs_pool *pool, const gs_options *options, gs_source *source) {
    const gs_field area = {"area", GS_FIELD_TEXT, GS_AREA_NAMES};
    return join(job, pool, options, options->grid.areas, area, NULL, source);
}

gs_status gs_categories_join(gs_job *job, gs_pool *pool, const gs_options *options,
                             gs_source *source) {
    const gs_field category = {"category", GS_FIELD_TEXT,
                               "category|customercategory|customertype|type|sector|用电类别|类别"};
    return join(job, pool, options, options->grid.categories, category, options->clean.category,
                source);
}
