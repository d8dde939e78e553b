#include "series/meter_tables.h"

#include "base/numeric.h"
#include "input/labels.h"
#include "input/side_table.h"

#include <inttypes.h>

enum { ID, VALUE, TYPE };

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

typedef struct {
    uint64_t key;
    int32_t day, mark;
} event;

typedef struct {
    gs_event_log *log;
    const gs_days *days;
    const char *wanted; // the types that count; null for all
} alarm_reader;

static bool is_listed(gs_cell cell, const char *list) {
    GS_SCRATCH(scratch);
    const char *name = gs_cell_copy(scratch, cell);
    char *rest = gs_format(scratch, "%s", list);
    for (const char *item; (item = strsep(&rest, ","));)
        if (gs_same_name(name, item))
            return true;
    return false;
}

static gs_status add_attribute(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    attribute_table *table = self;
    if (values[VALUE].present)
        ((attribute *)gs_directory_add(&table->rows, values[ID].key))->value =
            table->wanted ? is_listed(values[VALUE].text, table->wanted) : values[VALUE].key;
    return GS_OK;
}

static gs_status check_matches(gs_job *job, const attribute_table *table) {
    int64_t counts[] = {table->meters, table->matched, table->kept};
    gs_sum_i64(job->comm, counts, GS_COUNT(counts));
    if (counts[0] && !counts[1])
        return GS_FAIL(&job->error,
                       "%s: none of its IDs occurs in %s; IDs must match letter for letter",
                       table->path, table->input);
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
    uint64_t *keys = GS_NEW(scratch, uint64_t, block->count);
    for (int64_t i = 0; i < block->count; i++)
        keys[i] = block->meters[i].key;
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

static void add_event(gs_event_log *log, uint64_t key, int64_t day, int32_t mark) {
    if (day >= 0)
        *(event *)gs_directory_add(&log->events, key) = (event){key, (int32_t)day, mark};
}

static gs_status add_alarm(void *self, const gs_field_value *values, gs_error *error) {
    (void)error;
    const alarm_reader *reader = self;
    if (!reader->wanted || (values[TYPE].present && is_listed(values[TYPE].text, reader->wanted)))
        add_event(reader->log, values[ID].key, gs_day_at(reader->days, values[VALUE].time), 1);
    return GS_OK;
}

gs_status gs_alarms_read(gs_job *job, gs_pool *pool, const gs_options *options, const gs_days *days,
                         gs_event_log *log) {
    alarm_reader reader = {log, days, options->clean.alarm_types};
    const gs_field fields[] = {
        [ID] = {"meter ID", GS_FIELD_ID, GS_ID_NAMES, .chosen = options->input.id_column},
        [VALUE] = {"date", GS_FIELD_TIME, GS_TIME_NAMES "|alarmtime|eventtime|告警时间|报警时间"},
        [TYPE] = {"type of alarm", GS_FIELD_TEXT,
                  "type|alarmtype|alarm|event|eventtype|告警类型|报警类型", !reader.wanted}};
    *log = (gs_event_log){{pool, sizeof(event)}, days->count, true};
    GS_TRY(gs_side_table_read(job, &options->input, options->grid.alarms, fields, GS_COUNT(fields),
                              add_alarm, &reader));
    gs_directory_settle(job->comm, &log->events);
    gs_say(job, "%s: %" PRId64 " alarms count in this period", options->grid.alarms,
           gs_total(job->comm, log->events.count));
    return GS_OK;
}

static int64_t day_from(const gs_days *days, int64_t time) {
    const int64_t first = gs_step_at(&days->period, time);
    for (int64_t step = first; step >= 0 && step < days->period.steps; step++)
        if (days->of_step[step] >= 0)
            return days->of_step[step];
    return first >= 0 && first < days->period.steps ? days->count - 1 : -1;
}

gs_status gs_inspections_read(gs_job *job, gs_pool *pool, const gs_options *options,
                              const gs_days *days, gs_event_log *log) {
    GS_SCRATCH(scratch);
    gs_directory labels;
    GS_TRY(gs_labels_read(job, scratch, &options->input, &labels));
    *log = (gs_event_log){{pool, sizeof(event)}, days->count, false};
    const gs_label_row *rows = labels.records;
    for (int64_t i = 0; i < labels.count; i++)
        if (rows[i].label != GS_UNKNOWN)
            add_event(log, rows[i].key, day_from(days, rows[i].time),
                      rows[i].label == GS_THIEF ? GS_FOUND_STEALING : GS_FOUND_HONEST);
    gs_directory_settle(job->comm, &log->events);
    if (!gs_any(job->comm, log->events.count > 0))
        return GS_FAIL(&job->error, "%s: none of its dates lies in the %s", options->input.labels,
                       gs_calendar_describe(scratch, &days->period));
    return GS_OK;
}

gs_status gs_labels_are_dated(gs_job *job, const gs_options *options, bool *dated) {
    GS_SCRATCH(scratch);
    gs_directory labels = {0};
    if (options->input.labels)
        GS_TRY(gs_labels_read(job, scratch, &options->input, &labels));
    const gs_label_row *rows = labels.records;
    bool undated = !options->input.labels;
    for (int64_t i = 0; i < labels.count; i++)
        undated |= rows[i].label != GS_UNKNOWN && !rows[i].dated;
    *dated = !gs_any(job->comm, undated);
    return GS_OK;
}

static void mark_days(const gs_event_log *log, uint64_t key, uint8_t *marks) {
    const event *end = (const event *)log->events.records + log->events.count;
    for (const event *at = gs_directory_find(&log->events, key); at && at < end && at->key == key;
         at++)
        marks[at->day] = (uint8_t)(log->counted ? gs_min(marks[at->day] + 1, UINT8_MAX)
                                                : gs_max(marks[at->day], at->mark));
}

uint8_t *gs_event_marks(gs_pool *pool, gs_comm *comm, const gs_event_log *log,
                        const gs_block *block) {
    GS_SCRATCH(scratch);
    uint64_t *keys = GS_NEW(scratch, uint64_t, block->count);
    for (int64_t i = 0; i < block->count; i++)
        keys[i] = block->meters[i].key;
    const gs_route route = gs_route_by_hash(scratch, comm, keys, sizeof *keys, block->count);
    uint64_t *asked = GS_NEW(scratch, uint64_t, route.received);
    gs_route_send(&route, keys, sizeof *keys, asked);
    uint8_t *answers = GS_NEW(scratch, uint8_t, route.received * log->days);
    for (int64_t i = 0; i < route.received; i++)
        mark_days(log, asked[i], answers + i * log->days);
    uint8_t *marks = GS_NEW(pool, uint8_t, block->count * log->days);
    gs_route_answer(&route, answers, (size_t)log->days, marks);
    return marks;
}
