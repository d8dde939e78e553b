#include "mpi/grid/event_log.h"

#include "mpi/grid/event_table.h"
#include "mpi/input/labels.h"
#include "src/base/numeric.h"

#include <inttypes.h>

typedef struct {
    uint64_t key;
    int32_t day, mark;
} event;

typedef struct {
    gs_event_log *log;
    const gs_days *days;
} alarm_reader;

static void add_event(gs_event_log *log, uint64_t key, int64_t day, int32_t mark) {
    if (day >= 0)
        *(event *)gs_directory_add(&log->events, key) = (event){key, (int32_t)day, mark};
}

static void add_alarm(void *self, const gs_event_row *row) {
    const alarm_reader *reader = self;
    add_event(reader->log, row->key, gs_day_at(reader->days, row->time), 1);
}

gs_status gs_alarms_read(gs_job *job, gs_pool *pool, const gs_options *options, const gs_days *days,
                         gs_event_log *log) {
    *log = (gs_event_log){{pool, sizeof(event)}, days->count, true};
    GS_TRY(gs_event_table_read(job, options, true, &days->period, add_alarm,
                               &(alarm_reader){log, days}));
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
                      rows[i].label == GS_THIEF ? GS_MARKED_THIEF : GS_MARKED_HONEST);
    gs_directory_settle(job->comm, &log->events);
    if (!gs_any(job->comm, log->events.count > 0))
        return GS_FAIL(&job->error,
                       "%s: none of its dates lies in the %s; remove the date column to judge "
                       "the whole period",
                       gs_label_table(&options->input),
                       gs_columns_describe(scratch, &days->period));
    return GS_OK;
}

gs_status gs_labels_are_dated(gs_job *job, const gs_options *options, bool *dated) {
    GS_SCRATCH(scratch);
    gs_directory labels;
    GS_TRY(gs_labels_read(job, scratch, &options->input, &labels));
    const gs_label_row *rows = labels.records;
    bool undated = !gs_label_table(&options->input);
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
    const uint64_t *keys = gs_keys_of(scratch, block->meters, block->count);
    const gs_route route = gs_route_by_hash(scratch, comm, keys, sizeof *keys, block->count);
    const uint64_t *asked = gs_route_deliver(scratch, &route, keys, sizeof *keys);
    uint8_t *answers = GS_NEW(scratch, uint8_t, route.received * log->days);
    for (int64_t i = 0; i < route.received; i++)
        mark_days(log, asked[i], answers + i * log->days);
    uint8_t *marks = GS_NEW(pool, uint8_t, block->count * log->days);
    gs_route_answer(&route, answers, (size_t)log->days, marks);
    return marks;
}
