#include "mpi/prepare/prepare.h"

#include "mpi/grid/meter_tables.h"
#include "mpi/input/resample.h"
#include "mpi/prepare/align.h"
#include "mpi/prepare/feature_rows.h"
#include "mpi/prepare/used_steps.h"
#include "src/base/table.h"
#include "src/features/statistics.h"

#include <string.h>

typedef struct {
    gs_pool *pool;
    gs_cleaner cleaner;
    int64_t width, capacity;
    float *rows; // where gap bits make the rows wider than the readings
} cleaning;

static bool keeps_steps(gs_extraction extraction) {
    return extraction == GS_RAW || extraction == GS_RAW_AND_GAPS;
}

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

gs_status gs_prepare_fit(gs_job *job, const gs_options *options, gs_extraction extraction,
                         const gs_source *readings, gs_state *recipe) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    const gs_columns *period = &readings->calendar;
    gs_columns_save(period, gs_state_group(recipe, "calendar"));
    if (period->kind == GS_NAMED_COLUMNS)
        return GS_OK;
    GS_TRY(gs_used_steps_fit(job, options, readings, recipe));
    if (suits_any_length(extraction))
        GS_TRY(note_side_tables(job, options, extraction, recipe));
    else if (options->grid.supply || options->grid.alarms)
        gs_say(job, "only 'profile' and 'indicators' use --supply and --alarms");
    if (keeps_steps(extraction))
        return GS_OK;
    const gs_feature_plan plan =
        plan_features(scratch, options, extraction, recipe, period, period);
    const gs_columns columns = gs_feature_columns(scratch, &plan);
    gs_columns_save(&columns, gs_state_group(recipe, "columns"));
    return GS_OK;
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
                              gs_extraction extraction, gs_used_steps used,
                              const gs_source *readings) {
    const int64_t steps = readings->calendar.steps;
    cleaning *with = GS_NEW(pool, cleaning, 1);
    *with = (cleaning){pool, gs_cleaner_create(pool, options, &readings->calendar, used),
                       steps + (extraction == GS_RAW_AND_GAPS ? gs_gap_words(steps) : 0)};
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
    *rows = clean_source(pool, &untouched, extraction, (gs_used_steps){columns->steps}, &aligned);
    return GS_OK;
}

static gs_status require_table(gs_job *job, bool needed, const char *path, const char *option) {
    if (needed && !path)
        return GS_FAIL(&job->error,
                       "the model was trained with %s; give %s FILE for this period too", option,
                       option);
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
    GS_TRY(require_table(job, plan.supply, options->grid.supply, "--supply"));
    GS_TRY(require_table(job, plan.alarms, options->grid.alarms, "--alarms"));
    if (options->grid.areas)
        GS_TRY(gs_areas_join(job, pool, options, &aligned));
    gs_used_steps used;
    GS_TRY(gs_used_steps_open(job, pool, options, recipe, learned, !any_length, &aligned, &used));
    const gs_source cleaned = clean_source(pool, &options->clean, extraction, used, &aligned);
    if (!keeps_steps(extraction))
        return gs_feature_rows_open(job, pool, options, &plan, used, &aligned, &cleaned, rows);
    *rows = cleaned;
    rows->calendar = *learned;
    return GS_OK;
}

gs_status gs_prepare_step(gs_job *job, gs_pool *pool, const gs_state *recipe, gs_source *readings) {
    gs_columns learned;
    GS_TRY(gs_columns_load(pool, gs_state_find(recipe, "calendar"), &learned, &job->error));
    if (learned.kind == GS_NAMED_COLUMNS || readings->calendar.kind == GS_NAMED_COLUMNS ||
        gs_step_seconds(&readings->calendar) >= gs_step_seconds(&learned))
        return GS_OK;
    GS_TRY(gs_source_coarsen(pool, readings, gs_step_of(&learned), readings, &job->error));
    gs_say(job, "%s: summed to the model's step, as %s", readings->name,
           gs_columns_describe(pool, &readings->calendar));
    return GS_OK;
}

gs_status gs_prepare_open(gs_job *job, gs_pool *pool, const gs_options *options,
                          gs_extraction extraction, const gs_state *recipe,
                          const gs_source *readings, gs_source *rows) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    gs_columns learned;
    GS_TRY(gs_columns_load(pool, gs_state_find(recipe, "calendar"), &learned, &job->error));
    gs_source source = *readings;
    if (options->grid.categories)
        GS_TRY(gs_categories_join(job, pool, options, &source));
    if (learned.kind == GS_NAMED_COLUMNS)
        return open_table(job, pool, options, extraction, &learned, &source, rows);
    if (keeps_steps(extraction))
        return open_readings(job, pool, options, extraction, recipe, &learned, &source, rows);
    gs_columns columns;
    GS_TRY(gs_columns_load(pool, gs_state_find(recipe, "columns"), &columns, &job->error));
    if (columns.kind != GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error, "the part 'columns' holds no names");
    if (source.calendar.kind == GS_NAMED_COLUMNS)
        return open_table(job, pool, options, extraction, &columns, &source, rows);
    gs_source features;
    GS_TRY(open_readings(job, pool, options, extraction, recipe, &learned, &source, &features));
    return gs_align_names(job, pool, &columns, &features, rows);
}
