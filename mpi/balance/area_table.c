#include "mpi/balance/area_table.h"

#include "mpi/csv/side_table.h"
#include "src/base/numeric.h"
#include "src/readings/key_map.h"

#include <inttypes.h>
#include <string.h>

enum { ID, AREA };

typedef struct {
    uint64_t area, meter;
} listed_meter;

typedef struct {
    gs_directory listed, *names;
    gs_key_map named;
} review;

static gs_status add_row(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    review *table = self;
    const uint64_t area = values[AREA].key;
    if (!area)
        return GS_OK;
    ((listed_meter *)gs_directory_add(&table->listed, area))->meter = values[ID].key;
    uint64_t unused;
    const gs_cell name = gs_cell_unguarded(values[AREA].text);
    if (!gs_key_map_get(&table->named, area, &unused) && name.size < GS_ID_BYTES &&
        gs_hash(name.text, (size_t)name.size, 0) == area) {
        gs_key_map_add(&table->named, area, 0);
        memcpy(((gs_area_name *)gs_directory_add(table->names, area))->text, name.text, name.size);
    }
    return GS_OK;
}

static int64_t count_unread(const gs_directory *listed, const gs_area_entry *entry) {
    const listed_meter *first = gs_directory_find(listed, entry->key);
    const listed_meter *end = (const listed_meter *)listed->records + listed->count;
    int64_t count = 0;
    for (const listed_meter *row = first; row && row < end && row->area == entry->key; row++)
        count += row == first || row->meter != row[-1].meter;
    return gs_max(0, count - entry->meter_count);
}

gs_status gs_area_table_review(gs_job *job, const gs_options *options, gs_area_set *set) {
    GS_SCRATCH(scratch);
    const gs_field fields[] = {
        [ID] = {"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->input.id_column},
        [AREA] = {"area", GS_FIELD_TEXT, GS_AREA_NAMES}};
    review table = {{scratch, sizeof(listed_meter)}, &set->names, gs_key_map_create(scratch)};
    GS_TRY(gs_side_table_read(job, &options->input, options->grid.areas, fields, GS_COUNT(fields),
                              add_row, &table));
    gs_directory_settle(job->comm, &table.listed);
    int64_t unread = 0;
    for (gs_area_entry *entry = set->areas; entry < set->areas + set->area_count; entry++)
        unread += entry->unread_meters = count_unread(&table.listed, entry);
    unread = gs_total(job->comm, unread);
    if (unread)
        gs_say(job, "%s: %" PRId64 " of its meters have no readings, so their use counts as loss",
               options->grid.areas, unread);
    return GS_OK;
}
