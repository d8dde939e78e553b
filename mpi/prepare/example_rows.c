#include "mpi/prepare/example_rows.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/table.h"
#include "src/features/arrays.h"
#include "src/features/changes.h"
#include "src/features/history.h"
#include "src/features/innocence.h"
#include "src/features/repair.h"
#include "src/features/statistics.h"

#include <fnmatch.h>
#include <string.h>

enum { PROFILED_DAYS = 364 };
enum { EVENT_AGE, EVENT_COUNT, EVENT_TO_FALL, EVENT_FEATURES };

// A profile depends on the weekday and hour at which its window starts.
typedef struct {
    int64_t phase;
    gs_extractor extractor;
} profile_of_phase;

typedef struct {
    gs_pool *pool;
    gs_example_plan plan;
    gs_columns period, window; // the window has the length of every row's, but no dates of its own
    gs_cleaner cleaner;
    gs_change_describer *changes;
    gs_extractor statistics;
    profile_of_phase *profiles;
    int64_t profile_count, profile_capacity;
    int64_t *profiled, profiled_count; // which of a profile's columns are kept
    float *history, *scratch, *in_window, *all_profile;
    int64_t width, capacity;
    float *rows;
} describer;

// Where the window of an example starts. It ends at a midnight, so that hours line up.
static int64_t window_start(const describer *with, int64_t as_of) {
    const int64_t end_time = gs_ceil_div(gs_step_time(&with->period, as_of), GS_DAY) * GS_DAY;
    return gs_step_at(&with->period, end_time) - with->window.steps;
}

static void copy_window(const describer *with, const float *readings, int64_t first, int64_t as_of,
                        float *window) {
    for (int64_t i = 0, t = window_start(with, as_of); i < with->window.steps; i++, t++)
        window[i] = t >= first && t < as_of ? readings[t] : NAN;
}

static const gs_extractor *profile_from(describer *with, int64_t step) {
    gs_columns window = with->window;
    window.start = gs_step_time(&with->period, step);
    const int64_t phase = window.step_seconds <= GS_DAY && window.kind == GS_STEP_SECONDS
                              ? window.start - gs_floor_div(window.start, GS_WEEK) * GS_WEEK
                              : 0;
    for (int64_t i = 0; i < with->profile_count; i++)
        if (with->profiles[i].phase == phase)
            return &with->profiles[i].extractor;
    with->profiles = gs_reserve(with->pool, with->profiles, &with->profile_capacity,
                                with->profile_count + 1, sizeof *with->profiles);
    with->profiles[with->profile_count] =
        (profile_of_phase){phase, gs_profile_extractor(with->pool, &window, window.steps)};
    return &with->profiles[with->profile_count++].extractor;
}

static float *put_missing(float *row, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        row[i] = NAN;
    return row + count;
}

static float *put_profile(describer *with, const gs_meter *example, const float *readings,
                          int64_t first, float *row) {
    // In daily or coarser readings, the profile adds nothing to what the changes show of injected
    // theft.
    if (example->row_kind == GS_PRACTICE_ROW &&
        with->plan.population->history.steps == with->period.steps &&
        gs_step_seconds(&with->period) >= GS_DAY)
        return put_missing(row, with->profiled_count);
    copy_window(with, readings, first, example->as_of, with->in_window);
    const int64_t start = window_start(with, example->as_of);
    const gs_extractor *profile = profile_from(with, start);
    profile->apply(profile->self, with->in_window, with->all_profile);
    if (first > start)
        gs_profile_start_history(profile, first - start, with->all_profile);
    for (int64_t i = 0; i < with->profiled_count; i++)
        *row++ = with->all_profile[with->profiled[i]];
    return row;
}

static void put_events_of_type(uint64_t type, gs_records records, int64_t now,
                               const gs_change_features *changes, float *row) {
    put_missing(row, EVENT_FEATURES);
    row[EVENT_COUNT] = 0;
    for (int64_t i = 0; i < records.count; i++) {
        if (records.items[i].type != type)
            continue;
        const float age = row[EVENT_AGE] = (float)(now - records.items[i].time) / GS_DAY;
        row[EVENT_COUNT] += age <= PROFILED_DAYS;
        row[EVENT_TO_FALL] = fminf(row[EVENT_TO_FALL], fminf(fabsf(age - changes->step.age),
                                                             fabsf(age - changes->sharp.age)));
    }
}

static void put_records(const describer *with, const gs_meter *example, gs_records records,
                        const gs_change_features *changes, float *row) {
    // Injected theft comes with no alarm, so from it such events would be learned as innocent.
    const bool practice = example->row_kind == GS_PRACTICE_ROW;
    float thefts = 0;
    for (int64_t i = 0; i < records.count; i++)
        thefts += records.items[i].kind == GS_THEFT_INSPECTION;
    *row++ = practice ? NAN : thefts;
    const int64_t now = gs_step_time(&with->period, example->as_of);
    for (int64_t t = 0; t < with->plan.event_type_count; t++, row += EVENT_FEATURES) {
        const char *type = with->plan.event_types[t];
        if (practice && !gs_event_has_meaning(type))
            put_missing(row, EVENT_FEATURES);
        else
            put_events_of_type(gs_hash_text(type), records, now, changes, row);
    }
}

// A meter as of today also knows of inspections that came after its last reading.
static gs_records records_known_to(const describer *with, const gs_meter *example,
                                   gs_records records) {
    if (example->row_kind == GS_METER_ROW)
        return records;
    return gs_records_before(records, example->day ? (int64_t)example->day * GS_DAY
                                                   : gs_step_time(&with->period, example->as_of));
}

static void describe_example(describer *with, gs_meter *example, gs_records records,
                             float *readings, float *row) {
    const gs_population_pass *population = with->plan.population;
    const gs_columns *days = &population->history;
    const int64_t as_of = example->as_of,
                  first = gs_min(gs_history_start(records, &with->period), as_of);
    gs_repair_readings(&with->period, readings, as_of, with->scratch);
    gs_judge_readings(&with->cleaner, readings, example);
    example->level = (float)gs_mean_of_observed(readings, as_of);
    if (with->plan.extraction == GS_RAW_AND_GAPS) {
        copy_window(with, readings, first, as_of, with->in_window);
        gs_note_gaps(with->in_window, with->window.steps, row + with->window.steps);
    }
    put_missing(readings, first);
    gs_clean_readings(&with->cleaner, readings);
    gs_history_of(&with->period, readings, days, with->history);
    const int64_t first_day = gs_history_start(records, days);
    const int64_t end_day =
        gs_clamp(gs_step_at(days, gs_step_time(&with->period, as_of)), 0, days->steps);
    gs_note_explanation(example, days,
                        gs_find_explanation(days, with->history,
                                            population->has_season ? population->log_season : NULL,
                                            first_day, end_day, records));
    if (with->plan.extraction == GS_PROFILE) {
        gs_change_features *changes = (gs_change_features *)row;
        gs_describe_changes(with->changes, with->history, first_day, end_day, changes);
        put_records(with, example, records, changes,
                    put_profile(with, example, readings, first, row + GS_CHANGE_FEATURES));
        return;
    }
    copy_window(with, readings, first, as_of, with->statistics.apply ? with->in_window : row);
    if (with->statistics.apply)
        with->statistics.apply(with->statistics.self, with->in_window, row);
}

static gs_status describe_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    describer *with = self;
    const gs_records *records =
        gs_records_of(scratch, job->comm, with->plan.book,
                      gs_keys_of(scratch, block->meters, block->count), block->count);
    with->rows = gs_reserve(with->pool, with->rows, &with->capacity, block->count,
                            (size_t)with->width * sizeof(float));
    for (int64_t i = 0; i < block->count; i++)
        describe_example(with, &block->meters[i],
                         records_known_to(with, &block->meters[i], records[i]),
                         block->values + i * with->period.steps, with->rows + i * with->width);
    block->values = with->rows;
    return GS_OK;
}

static gs_columns plan_profile(gs_pool *pool, describer *with) {
    static const char *const event_features[EVENT_FEATURES] = {"age", "count", "to_fall"};
    with->window.steps =
        gs_clamp(gs_steps_in(&with->window, PROFILED_DAYS * GS_DAY), 1, with->window.steps);
    with->changes = gs_change_describer_create(pool, &with->plan.population->history,
                                               with->plan.population->log_season);
    const gs_extractor *profile = profile_from(with, 0);
    with->all_profile = GS_NEW(pool, float, profile->columns.steps);
    with->profiled = GS_NEW(pool, int64_t, profile->useful.steps);
    const char **names = GS_NEW(pool, const char *,
                                GS_CHANGE_FEATURES + profile->useful.steps + 1 +
                                    EVENT_FEATURES * with->plan.event_type_count);
    memcpy(names, gs_change_columns(pool).names, GS_CHANGE_FEATURES * sizeof *names);
    int64_t count = GS_CHANGE_FEATURES;
    for (int64_t u = 0; u < profile->useful.steps; u++)
        for (int64_t c = 0; c < profile->columns.steps; c++)
            if (!strcmp(profile->columns.names[c], profile->useful.names[u])) {
                with->profiled[with->profiled_count++] = c;
                names[count++] = profile->columns.names[c];
            }
    names[count++] = "earlier_thefts";
    for (int64_t t = 0; t < with->plan.event_type_count; t++)
        for (int f = 0; f < EVENT_FEATURES; f++)
            names[count++] = gs_format(pool, GS_EVENT_PREFIX "%s_%s", with->plan.event_types[t],
                                       event_features[f]);
    return gs_named_columns(names, count);
}

gs_source gs_example_rows_open(gs_pool *pool, const gs_example_plan *plan,
                               const gs_source *examples) {
    const gs_columns *period = &examples->calendar;
    describer *with = GS_NEW(pool, describer, 1);
    *with = (describer){.pool = pool,
                        .plan = *plan,
                        .period = *period,
                        .window = plan->learned,
                        .cleaner = gs_cleaner_create(pool, plan->options, period, plan->used),
                        .history = GS_NEW(pool, float, period->steps),
                        .scratch = GS_NEW(pool, float, period->steps),
                        .in_window = GS_NEW(pool, float, plan->learned.steps)};
    gs_source rows = gs_source_filter(pool, examples, describe_block, with);
    if (plan->extraction == GS_STATS)
        with->statistics = gs_statistics_extractor(pool, &plan->learned, plan->options->statistics);
    rows.calendar = plan->extraction == GS_PROFILE ? plan_profile(pool, with)
                    : plan->extraction == GS_STATS ? with->statistics.columns
                                                   : plan->learned;
    rows.width = with->width =
        rows.calendar.steps +
        (plan->extraction == GS_RAW_AND_GAPS ? gs_gap_words(rows.calendar.steps) : 0);
    return rows;
}

gs_columns gs_features_for_months(gs_pool *pool, const gs_columns *all) {
    static const char KEPT[] =
        "@(step_@(age|drop_[45]|score_2|drop_now_2|share_back|largest_recovery|peak_before)|"
        "*_level|latest_level_1|overall_*|year_drop_[23]|*_days|minimum|maximum|variation|"
        "floor_ratio|repeat_share|largest_@(rise|drop)|move_median|missing_share|"
        "earlier_thefts|" GS_EVENT_PREFIX "*)";
    const char **names = GS_NEW(pool, const char *, all->steps);
    int64_t count = 0;
    for (int64_t c = 0; c < all->steps; c++)
        if (!fnmatch(KEPT, all->names[c], FNM_EXTMATCH))
            names[count++] = all->names[c];
    return gs_named_columns(names, count);
}
