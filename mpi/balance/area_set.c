#include "mpi/balance/area_set.h"

#include "mpi/balance/area_table.h"
#include "mpi/balance/supply.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/text_buffer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// More steps than these add time but little evidence, so they are summed to hours or to days.
enum { MOST_STEPS_WITHIN_HOURS = 5000, MOST_HOURS = 20000 };

// The rows of one source, on their way to the ranks that own their areas.
typedef struct {
    gs_area_set *set;
    gs_area_meter *rows;
    int64_t count, capacity;
    gs_text ids;
} gathering;

static gs_status gather_block(gs_job *job, void *self, gs_block *block) {
    GS_SCRATCH(scratch);
    gathering *all = self;
    const int64_t steps = all->set->calendar.steps;
    int *owners = GS_NEW(scratch, int, block->count);
    for (int64_t i = 0; i < block->count; i++) {
        const gs_meter *meter = &block->meters[i];
        owners[i] = gs_owner(job->comm, meter->area ? meter->area : meter->key);
    }
    const gs_route route = gs_route_plan(scratch, job->comm, owners, block->count);
    const gs_meter *meters = gs_route_deliver(scratch, &route, block->meters, sizeof *meters);
    const float *values = gs_route_deliver(scratch, &route, block->values, steps * sizeof(float));
    all->rows = gs_reserve(all->set->pool, all->rows, &all->capacity, all->count + route.received,
                           sizeof *all->rows);
    for (int64_t i = 0; i < route.received; i++) {
        const gs_meter *meter = &meters[i];
        all->rows[all->count++] = (gs_area_meter){
            .area = meter->area,
            .key = meter->key,
            .content = meter->content,
            .row = meter->area ? gs_row_store_add(all->set->store, values + i * steps) : -1,
            .id = all->ids.size,
            .finding = gs_no_finding()};
        gs_text_append(&all->ids, meter->id, (int64_t)strlen(meter->id) + 1);
    }
    return gs_row_store_check(all->set->store, &job->error);
}

static int by_area_and_key(const void *left, const void *right) {
    const gs_area_meter *a = left, *b = right;
    return a->area != b->area ? GS_ORDER(a->area, b->area) : GS_ORDER(a->key, b->key);
}

// An exact repeat of a row counts once.
static gs_status gather(gs_job *job, const gs_source *source, const char *noun, gathering *all) {
    all->rows = gs_alloc(all->set->pool, 0, sizeof *all->rows);
    GS_TRY(gs_source_scan(job, source, gather_block, all));
    qsort(all->rows, (size_t)all->count, sizeof *all->rows, by_area_and_key);
    gs_status status = GS_OK;
    int64_t kept = 0;
    for (const gs_area_meter *row = all->rows; row < all->rows + all->count && !status; row++) {
        if (!kept || by_area_and_key(row, &all->rows[kept - 1]))
            all->rows[kept++] = *row;
        else if (row->content != all->rows[kept - 1].content)
            status = GS_FAIL(&job->error,
                             "%s: %s '%s' is repeated with other readings; keep one of its rows",
                             source->name, noun, all->ids.bytes + row->id);
    }
    all->count = kept;
    return gs_job_agree(job, status);
}

static void list_areas(gs_area_set *set) {
    const gs_area_meter *end = set->meters + set->meter_count;
    int64_t capacity = 0;
    set->areas = gs_alloc(set->pool, 0, sizeof *set->areas);
    for (gs_area_meter *meter = set->meters; meter < end; meter++) {
        if (!meter->area)
            continue;
        if (meter == set->meters || meter->area != meter[-1].area) {
            set->areas = gs_reserve(set->pool, set->areas, &capacity, set->area_count + 1,
                                    sizeof *set->areas);
            set->areas[set->area_count++] = (gs_area_entry){meter->area, meter, .supply_row = -1};
        }
        set->areas[set->area_count - 1].meter_count++;
    }
}

static gs_status join_supply(gs_job *job, const gathering *supply, const char *path,
                             gs_area_set *set) {
    enum { JOINED, NO_METER, AREAS, NO_AREA, COUNTS };
    int64_t counts[COUNTS] = {[AREAS] = set->area_count};
    for (const gs_area_meter *row = supply->rows; row < supply->rows + supply->count; row++) {
        gs_area_entry *entry = gs_area_set_find(set, row->area);
        counts[entry ? JOINED : NO_METER]++;
        if (!entry)
            continue;
        entry->supply_row = row->row;
        gs_area_name *name = gs_directory_add(&set->names, row->area);
        strncpy(name->text, supply->ids.bytes + row->id, sizeof name->text - 1);
    }
    while (counts[NO_AREA] < set->meter_count && !set->meters[counts[NO_AREA]].area)
        counts[NO_AREA]++;
    gs_sum_i64(job->comm, counts, COUNTS);
    if (!counts[JOINED])
        return GS_FAIL(&job->error, "%s: none of its areas is that of any meter; %s", path,
                       counts[AREAS] ? "names must match letter for letter"
                                     : "give the meters' areas with --areas");
    gs_say(job, "%s: the balance of %" PRId64 " area(s) over %s", path, counts[JOINED],
           gs_columns_describe(set->pool, &set->calendar));
    if (counts[AREAS] > counts[JOINED] || counts[NO_METER] || counts[NO_AREA])
        gs_say(job,
               "%s: no balance for %" PRId64 " area(s) without a supply, %" PRId64
               " without a meter, and %" PRId64 " meter(s) without an area",
               path, counts[AREAS] - counts[JOINED], counts[NO_METER], counts[NO_AREA]);
    return GS_OK;
}

static int64_t least_step_for(const gs_columns *calendar) {
    const int64_t hours = (gs_step_time(calendar, calendar->steps) - calendar->start) / 3600;
    return hours > MOST_HOURS ? GS_DAY : calendar->steps > MOST_STEPS_WITHIN_HOURS ? 3600 : 1;
}

gs_status gs_area_set_gather(gs_job *job, gs_pool *pool, const gs_options *options,
                             const gs_source *readings, gs_area_set *set) {
    GS_TIMED(job, GS_PHASE_READ);
    GS_SCRATCH(scratch);
    gs_pool *of_supply = gs_pool_create(scratch);
    gs_source source;
    const int64_t least_step =
        readings->calendar.kind == GS_STEP_SECONDS ? least_step_for(&readings->calendar) : 1;
    GS_TRY(gs_supply_open(job, of_supply, options, readings, least_step, &source));
    *set = (gs_area_set){pool, source.calendar,
                         gs_row_store_create(pool, source.width, options->input.scratch),
                         .names = {pool, sizeof(gs_area_name)}};
    gathering supply = {set, .ids = {.pool = scratch}}, meters = {set, .ids = {.pool = pool}};
    GS_TRY(gather(job, &source, "area", &supply));
    gs_pool_destroy(of_supply);
    GS_TRY(gs_source_on_calendar(scratch, readings, &set->calendar, &source, &job->error));
    GS_TRY(gather(job, &source, "meter", &meters));
    set->meters = meters.rows;
    set->meter_count = meters.count;
    set->ids = meters.ids.bytes;
    list_areas(set);
    GS_TRY(join_supply(job, &supply, options->grid.supply, set));
    if (options->grid.areas)
        GS_TRY(gs_area_table_review(job, options, set));
    gs_directory_settle(job->comm, &set->names);
    return GS_OK;
}

void gs_area_names_look_up(gs_comm *comm, const gs_directory *names, const uint64_t *keys,
                           int64_t count, gs_area_name *found) {
    gs_directory_look_up(comm, names, keys, count, found);
    for (int64_t i = 0; i < count; i++)
        if (keys[i] && !found[i].key)
            snprintf(found[i].text, sizeof found[i].text, "#%016" PRIx64, keys[i]);
}

gs_area_entry *gs_area_set_find(const gs_area_set *set, uint64_t key) {
    return bsearch(&key, set->areas, (size_t)set->area_count, sizeof *set->areas, gs_rising_u64);
}

gs_area gs_area_set_load(gs_pool *pool, const gs_area_set *set, const gs_area_entry *entry,
                         int64_t guest_room) {
    const int64_t steps = set->calendar.steps, most = entry->meter_count + entry->arrival_count;
    gs_keyed *order = GS_NEW(pool, gs_keyed, most);
    int64_t count = 0;
    for (int64_t i = 0; i < most; i++) {
        const bool recorded = i < entry->meter_count;
        if (recorded && entry->meters[i].likely_area)
            continue;
        const int64_t row =
            recorded ? entry->meters[i].row : entry->arrivals[i - entry->meter_count].row;
        order[count] = (gs_keyed){(uint64_t)row, count};
        count++;
    }
    // Meters that came in together lie together, and are read in one piece.
    gs_sort_keyed(order, count);
    float *values = gs_alloc_unset(pool, (count + 1) * steps, sizeof(float));
    const float **readings = GS_NEW(pool, const float *, count + guest_room);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && order[end].key == order[first].key + (end - first); end++)
            readings[order[end].index] = values + end * steps;
        gs_row_store_read(set->store, (int64_t)order[first].key, end - first,
                          values + first * steps);
    }
    float *supply = values + count * steps;
    for (int64_t t = 0; t < steps; t++)
        supply[t] = NAN;
    if (entry->supply_row >= 0)
        gs_row_store_read(set->store, entry->supply_row, 1, supply);
    return (gs_area){entry->key, set->calendar, supply, readings, count};
}
