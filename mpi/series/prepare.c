#include "series/prepare.h"

#include "base/table.h"
#include "series/align.h"
#include "series/cleaner.h"
#include "series/profile.h"
#include "series/statistics.h"

#include <string.h>

typedef struct {
    gs_pool *pool;
    gs_cleaner cleaner;
    gs_extractor extractor; // its `apply` is null where the rows are the readings themselves
    int64_t width, capacity;
    float *rows;
} preparer;

static gs_extractor choose_extractor(gs_pool *pool, const gs_options *options,
                                     gs_extraction extraction, const gs_calendar *period) {
    if (period->kind == GS_NAMED_COLUMNS || extraction == GS_RAW || extraction == GS_RAW_AND_GAPS)
        return (gs_extractor){*period, *period};
    if (extraction == GS_STATS)
        return gs_statistics_extractor(pool, period, options->clean.statistics);
    return gs_profile_extractor(pool, period);
}

gs_status gs_prepare_fit(gs_job *job, const gs_options *options, gs_extraction extraction,
                         const gs_source *readings, gs_state *recipe) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    const gs_extractor extractor =
        choose_extractor(scratch, options, extraction, &readings->calendar);
    gs_calendar_save(&readings->calendar, gs_state_group(recipe, "calendar"));
    gs_calendar_save(&extractor.useful, gs_state_group(recipe, "columns"));
    return GS_OK;
}

static gs_status prepare_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    preparer *with = self;
    const int64_t steps = with->cleaner.steps;
    const bool in_place = !with->extractor.apply && with->width == steps;
    if (!in_place)
        with->rows = gs_reserve(with->pool, with->rows, &with->capacity, block->count,
                                (size_t)with->width * sizeof(float));
    for (int64_t i = 0; i < block->count; i++) {
        float *readings = block->values + i * steps;
        gs_judge_readings(&with->cleaner, readings, &block->meters[i]);
        if (!in_place && !with->extractor.apply) {
            readings = memcpy(with->rows + i * with->width, readings, steps * sizeof(float));
            gs_note_gaps(readings, steps, readings + steps);
        }
        gs_clean_readings(&with->cleaner, readings);
        if (with->extractor.apply)
            with->extractor.apply(with->extractor.self, readings, with->rows + i * with->width);
    }
    block->values = in_place ? block->values : with->rows;
    return GS_OK;
}

gs_status gs_prepare_open(gs_job *job, gs_pool *pool, const gs_options *options,
                          gs_extraction extraction, const gs_state *recipe,
                          const gs_source *readings, gs_source *rows) {
    gs_calendar learned, columns;
    GS_TRY(gs_calendar_load(pool, gs_state_find(recipe, "calendar"), &learned, &job->error));
    GS_TRY(gs_calendar_load(pool, gs_state_find(recipe, "columns"), &columns, &job->error));
    gs_source aligned;
    gs_clean_options clean = options->clean;
    if (learned.kind == GS_NAMED_COLUMNS) {
        GS_TRY(gs_align_names(job, pool, &learned, readings, &aligned));
        clean.outliers = clean.fill = clean.meter_scaling = 0;
    } else if (extraction == GS_PROFILE || extraction == GS_INDICATORS)
        GS_TRY(gs_align_length(job, pool, &learned, readings, &aligned));
    else
        GS_TRY(gs_align_steps(job, pool, &learned, readings, &aligned));
    const int64_t steps = aligned.calendar.steps;
    preparer *with = GS_NEW(pool, preparer, 1);
    *with = (preparer){pool,
                       gs_cleaner_create(pool, &clean, &aligned.calendar, (gs_used_steps){steps}),
                       choose_extractor(pool, options, extraction, &aligned.calendar)};
    with->width =
        with->extractor.columns.steps + (extraction == GS_RAW_AND_GAPS ? gs_gap_words(steps) : 0);
    *rows = gs_source_filter(pool, &aligned, prepare_block, with);
    rows->width = with->width;
    rows->calendar = with->extractor.apply ? with->extractor.columns : learned;
    if (!with->extractor.apply)
        return GS_OK;
    const gs_source all = *rows;
    return gs_align_names(job, pool, &columns, &all, rows);
}
