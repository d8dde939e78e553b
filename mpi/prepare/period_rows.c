#include "mpi/prepare/period_rows.h"

#include "mpi/grid/event_log.h"
#include "mpi/prepare/align.h"
#include "mpi/prepare/feature_rows.h"
#include "mpi/prepare/used_steps.h"
#include "src/base/table.h"
#include "src/features/arrays.h"
#include "src/features/history.h"
#include "src/features/innocence.h"
#include "src/features/repair.h"
#include "src/features/statistics.h"

#include <string.h>

typedef struct {
    gs_pool *pool;
    gs_cleaner cleaner;
    int64_t width, capacity;
    float *rows; // where gap bits make the rows wider than the readings
    // For repairs and innocent causes. Models of format version 1 learned without them.
    gs_columns period, days;
    float *history; // null without them
} cleaning;

static bool suits_any_length(gs_extraction extraction) {
    return extraction == GS_PROFILE || extraction == GS_INDICATORS;
}

static gs_feature_plan plan_features(gs_pool *pool, const gs_options *options,
                                     gs_extraction extraction, const gs_state *recipe,
                                     const gs_columns *learned, const gs_columns *period) {
    gs_feature_plan plan = {.supply = gs_state_find(recipe, "needs_supply"),
                            .alarms = gs_state_find(recipe, "needs_alarms"),
                            .dated = gs_state_find(recipe, "dated")};
    plan.indicators = extraction == GS_INDICATORS || plan.supply || plan.alarms;
    if (extraction == GS_PROFILE)
        plan.extractor = gs_profile_extractor(pool, period, learned->steps);
    if (extraction == GS_STATS)
        plan.extractor = gs_statistics_extractor(pool, period, options->clean.statistics);
    return plan;
}

static gs_status note_side_tables(gs_job *job, const gs_options *options, gs_extraction extraction,
                                  gs_state *recipe) {
    const gs_grid_options *grid = &options->grid;
    if (grid->supply)
        gs_state_put_int(recipe, "needs_supply", 1);
    if (grid->alarms)
        gs_state_put_int(recipe, "needs_alarms", 1);
    if (!grid->supply && (extraction == GS_INDICATORS || grid->areas))
        gs_say(job, "there is no line-loss indicator without --supply");
    if (extraction != GS_INDICATORS)
        return GS_OK;
    if (!grid->alarms)
        gs_say(job, "there is no alarm indicator without --alarms");
    bool dated;
    GS_TRY(gs_labels_are_dated(job, options, &dated));
    if (dated)
        gs_state_put_int(recipe, "dated", 1);
    return GS_OK;
}

gs_status gs_period_rows_fit(gs_job *job, const gs_options *options, gs_extraction extraction,
                             const gs_columns *period, gs_state *recipe) {
    GS_SCRATCH(scratch);
    if (suits_any_length(extraction))
        GS_TRY(note_side_tables(job, options, extraction, recipe));
    if (gs_keeps_steps(extraction))
        return GS_OK;
    const gs_feature_plan plan =
        plan_features(scratch, options, extraction, recipe, period, period);
    const gs_columns columns = gs_feature_columns(scratch, &plan);
    gs_columns_save(&columns, gs_state_group(recipe, "columns"));
    return GS_OK;
}

static void repair_and_explain(const cleaning *with, float *readings, gs_meter *meter) {
    gs_repair_readings(&with->period, readings, with->period.steps, with->history);
    gs_history_of(&with->period, readings, &with->days, with->history);
    gs_note_explanation(meter, &with->days,
                        gs_find_explanation(&with->days, with->history, NULL, 0, with->days.steps,
                                            (gs_records){0}));
}

static gs_status clean_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    cleaning *with = self;
    const int64_t steps = with->cleaner.steps;
    const bool widened = with->width > steps;
    if (widened)
        with->rows = gs_reserve(with->pool, with->rows, &with->capacity, block->count,
                                (size_t)with->width * sizeof(float));
    for (int64_t i = 0; i < block->count; i++) {
        float *readings = block->values + i * steps;
        if (with->history)
            repair_and_explain(with, readings, &block->meters[i]);
        block->meters[i].level = (float)gs_mean_of_observed(readings, steps);
        gs_judge_readings(&with->cleaner, readings, &block->meters[i]);
        if (widened) {
            readings = memcpy(with->rows + i * with->width, readings, steps * sizeof(float));
            gs_note_gaps(readings, steps, readings + steps);
        }
        gs_clean_readings(&with->cleaner, readings);
    }
    block->values = widened ? with->rows : block->values;
    return GS_OK;
}

static gs_source clean_source(gs_pool *pool, const gs_clean_options *options,
                              gs_extraction extraction, gs_used_steps used, bool repairs,
                              const gs_source *readings) {
    const int64_t steps = readings->calendar.steps;
    cleaning *with = GS_NEW(pool, cleaning, 1);
    *with = (cleaning){pool, gs_cleaner_create(pool, options, &readings->calendar, used),
                       steps + (extraction == GS_RAW_AND_GAPS ? gs_gap_words(steps) : 0)};
    if (repairs) {
        with->period = readings->calendar;
        with->days = gs_history_calendar(&readings->calendar);
        with->history = GS_NEW(pool, float, steps);
    }
    gs_source cleaned = gs_source_filter(pool, readings, clean_block, with);
    cleaned.width = with->width;
    return cleaned;
}

// The columns of a table have no order in time, so there is nothing to fill or repair.
static gs_status open_table(gs_job *job, gs_pool *pool, const gs_options *options,
                            gs_extraction extraction, const gs_columns *columns,
                            const gs_source *table, gs_source *rows) {
    const gs_clean_options untouched = {.max_missing = options->clean.max_missing,
                                        .min_readings = 1};
    gs_source aligned;
    GS_TRY(gs_align_names(job, pool, columns, table, &aligned));
    *rows = clean_source(pool, &untouched, extraction, (gs_used_steps){columns->steps}, false,
                         &aligned);
    return GS_OK;
}

static gs_status open_readings(gs_job *job, gs_pool *pool, const gs_options *options,
                               gs_extraction extraction, const gs_state *recipe,
                               const gs_columns *learned, const gs_source *readings,
                               gs_source *rows) {
    const bool any_length = suits_any_length(extraction);
    gs_source aligned;
    GS_TRY((any_length ? gs_align_length : gs_align_steps)(job, pool, learned, readings, &aligned));
    const gs_feature_plan plan =
        plan_features(pool, options, extraction, recipe, learned, &aligned.calendar);
    gs_used_steps used;
    GS_TRY(gs_used_steps_open(job, pool, options, recipe, learned, !any_length, &aligned, &used));
    const gs_source cleaned = clean_source(pool, &options->clean, extraction, used,
                                           gs_state_find(recipe, "repairs"), &aligned);
    if (!gs_keeps_steps(extraction))
        return gs_feature_rows_open(job, pool, options, &plan, used, &aligned, &cleaned, rows);
    *rows = cleaned;
    rows->calendar = *learned;
    return GS_OK;
}

gs_status gs_period_rows_open(gs_job *job, gs_pool *pool, const gs_options *options,
                              gs_extraction extraction, const gs_state *recipe,
                              const gs_columns *learned, const gs_source *readings,
                              gs_source *rows) {
    if (learned->kind == GS_NAMED_COLUMNS)
        return open_table(job, pool, options, extraction, learned, readings, rows);
    if (gs_keeps_steps(extraction))
        return open_readings(job, pool, options, extraction, recipe, learned, readings, rows);
    gs_columns columns;
    GS_TRY(gs_load_feature_names(pool, recipe, &columns, &job->error));
    if (readings->calendar.kind == GS_NAMED_COLUMNS)
        return open_table(job, pool, options, extraction, &columns, readings, rows);
    gs_source features;
    GS_TRY(open_readings(job, pool, options, extraction, recipe, learned, readings, &features));
    return gs_align_names(job, pool, &columns, &features, rows);
}
