#include "mpi/prepare/feature_rows.h"

#include "mpi/data/row_buffer.h"
#include "mpi/grid/event_log.h"
#include "mpi/grid/line_loss.h"
#include "src/base/numeric.h"
#include "src/features/meter_day.h"

#include <string.h>

typedef struct {
    gs_feature_plan plan;
    int64_t steps;
    gs_row_buffer rows;
    // For the indicators.
    gs_days days;
    int64_t latest_day; // that has a whole window
    gs_indicator_work *work;
    gs_directory losses;
    gs_event_log alarms, inspections;
} row_maker;

static gs_columns join_columns(gs_pool *pool, const gs_columns *first, const gs_feature_plan *plan,
                               bool useful_only) {
    const char **names = GS_NEW(pool, const char *, first->steps + GS_INDICATOR_COUNT);
    int64_t count = 0;
    for (; count < first->steps; count++)
        names[count] = first->names[count];
    for (int i = 0; plan->indicators && i < GS_INDICATOR_COUNT; i++) {
        const gs_feature_need need = gs_indicator_features[i].need;
        if (!useful_only ||
            ((need != GS_SUPPLY || plan->supply) && (need != GS_ALARM_LOG || plan->alarms) &&
             (!plan->dated || i < GS_DAY_INDICATORS)))
            names[count++] = gs_indicator_features[i].name;
    }
    return gs_named_columns(names, count);
}

gs_columns gs_feature_columns(gs_pool *pool, const gs_feature_plan *plan) {
    return join_columns(pool, &plan->extractor.useful, plan, true);
}

static float *add_row(row_maker *maker, const gs_meter *meter, const float *readings) {
    float *row = gs_row_buffer_add(&maker->rows, meter);
    if (maker->plan.extractor.apply)
        maker->plan.extractor.apply(maker->plan.extractor.self, readings, row);
    return row;
}

static void add_indicator_row(row_maker *maker, const gs_meter *meter, const float *readings,
                              gs_indicators indicators) {
    memcpy(add_row(maker, meter, readings) + maker->plan.extractor.columns.steps, &indicators,
           sizeof indicators);
}

// A row for each inspection. A meter without one is judged on the latest day.
static gs_status add_dated_rows(row_maker *maker, const gs_meter *meter, const float *readings,
                                const uint8_t *found, gs_error *error) {
    int64_t inspections = 0;
    for (int64_t day = 0; found && day < maker->days.count; day++)
        inspections += found[day] != 0;
    gs_meter row = *meter;
    for (int64_t day = 0; inspections && day < maker->days.count; day++) {
        if (!found[day])
            continue;
        if (inspections > 1)
            GS_TRY(gs_meter_on_day(meter, maker->days.start[day], &row, error));
        row.row_kind = GS_INSPECTION_ROW;
        row.day = (int32_t)(maker->days.start[day] / GS_DAY);
        row.label = found[day] == GS_MARKED_THIEF ? GS_THIEF : GS_HONEST;
        add_indicator_row(maker, &row, readings, gs_indicators_on(maker->work, day));
    }
    row.label = found ? GS_UNKNOWN : meter->label;
    if (!inspections)
        add_indicator_row(maker, &row, readings, gs_indicators_on(maker->work, maker->latest_day));
    return GS_OK;
}

static const char *look_up_losses(gs_pool *pool, gs_comm *comm, const gs_directory *losses,
                                  const gs_block *block) {
    uint64_t *areas = GS_NEW(pool, uint64_t, block->count);
    // A meter without an area asks under its own key, so that they do not all ask one rank.
    for (int64_t i = 0; i < block->count; i++)
        areas[i] = block->meters[i].area ? block->meters[i].area : block->meters[i].key;
    char *records = gs_alloc(pool, block->count, losses->record_size);
    gs_directory_look_up(comm, losses, areas, block->count, records);
    return records;
}

static gs_status add_indicator_rows(gs_job *job, row_maker *maker, const gs_block *block) {
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    const int64_t days = maker->days.count;
    const char *losses =
        maker->plan.supply ? look_up_losses(scratch, comm, &maker->losses, block) : NULL;
    const uint8_t *alarms =
        maker->plan.alarms ? gs_event_marks(scratch, comm, &maker->alarms, block) : NULL;
    const uint8_t *found =
        maker->inspections.days ? gs_event_marks(scratch, comm, &maker->inspections, block) : NULL;
    for (int64_t i = 0; i < block->count; i++) {
        const float *readings = block->values + i * maker->steps;
        const gs_area_loss *loss =
            losses ? (const gs_area_loss *)(losses + i * maker->losses.record_size) : NULL;
        gs_grid_evidence evidence = {.alarms = alarms ? alarms + i * days : NULL};
        if (loss && loss->key && block->meters[i].area)
            evidence.loss_rate = loss->mean_rate, evidence.loss_rise = loss->rise;
        gs_indicators_begin(maker->work, readings, evidence);
        if (maker->plan.dated)
            GS_TRY(add_dated_rows(maker, &block->meters[i], readings,
                                  found ? found + i * days : NULL, &job->error));
        else
            add_indicator_row(maker, &block->meters[i], readings,
                              gs_indicators_summary(maker->work));
    }
    return GS_OK;
}

static gs_status make_rows(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    row_maker *maker = self;
    if (maker->plan.indicators)
        GS_TRY(add_indicator_rows(job, maker, block));
    else
        for (int64_t i = 0; i < block->count; i++)
            add_row(maker, &block->meters[i], block->values + i * maker->steps);
    gs_row_buffer_hand_over(&maker->rows, block);
    return GS_OK;
}

static gs_status read_side_tables(gs_job *job, const gs_options *options, gs_used_steps used,
                                  const gs_source *readings, row_maker *maker) {
    gs_pool *pool = maker->rows.pool;
    maker->days = gs_days_plan(pool, &readings->calendar, used);
    const gs_days *days = &maker->days;
    maker->latest_day = gs_max(days->count / 2, days->count - 1 - options->clean.indicator_days);
    maker->work = gs_indicator_work_create(pool, days, &options->clean);
    if (maker->plan.supply)
        GS_TRY(gs_line_loss_measure(job, pool, options, days, readings, &maker->losses));
    if (maker->plan.alarms)
        GS_TRY(gs_alarms_read(job, pool, options, days, &maker->alarms));
    if (!maker->plan.dated)
        return GS_OK;
    bool dated;
    GS_TRY(gs_labels_are_dated(job, options, &dated));
    gs_say(job, "%s: meters are judged on %s%s", readings->name,
           dated ? "the dates of their labels, or else on " : "",
           gs_format_time(days->start[maker->latest_day], false).text);
    return dated ? gs_inspections_read(job, pool, options, days, &maker->inspections) : GS_OK;
}

gs_status gs_feature_rows_open(gs_job *job, gs_pool *pool, const gs_options *options,
                               const gs_feature_plan *plan, gs_used_steps used,
                               const gs_source *readings, const gs_source *cleaned,
                               gs_source *rows) {
    row_maker *maker = GS_NEW(pool, row_maker, 1);
    *rows = gs_source_filter(pool, cleaned, make_rows, maker);
    rows->calendar = join_columns(pool, &plan->extractor.columns, plan, false);
    rows->width = rows->calendar.steps;
    maker->plan = *plan;
    maker->steps = cleaned->calendar.steps;
    maker->rows = gs_row_buffer_create(pool, &rows->calendar);
    return plan->indicators ? read_side_tables(job, options, used, readings, maker) : GS_OK;
}
