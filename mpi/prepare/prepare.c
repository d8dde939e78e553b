#include "mpi/prepare/prepare.h"

#include "mpi/grid/meter_tables.h"
#include "mpi/input/resample.h"
#include "mpi/prepare/align.h"
#include "mpi/prepare/balance_columns.h"
#include "mpi/prepare/customer_columns.h"
#include "mpi/prepare/example_rows.h"
#include "mpi/prepare/period_rows.h"
#include "mpi/prepare/used_steps.h"
#include "src/base/numeric.h"
#include "src/features/extractor.h"
#include "src/features/history.h"
#include "src/readings/steps.h"

#include <inttypes.h>
#include <string.h>

// Types of event give features if they are this common, and there are not too many of them.
enum { FEWEST_EVENTS = 5, MOST_LEARNED_TYPES = 12 };
// Fewer meters than this may well have no event among them.
enum { MANY_METERS = 1000 };

// What fitting a recipe and opening one share.
typedef struct {
    gs_pool *pool;
    const gs_options *options;
    gs_extraction extraction;
    gs_columns learned;
    gs_source readings;
    gs_prepared *prepared;
} preparation;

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

static gs_status require_table(gs_job *job, bool needed, const char *path, const char *option) {
    if (needed && !path)
        return GS_FAIL(&job->error,
                       "the model was trained with %s; give %s FILE for this period too", option,
                       option);
    return GS_OK;
}

static gs_status require_tables(gs_job *job, const gs_grid_options *given, const gs_state *recipe) {
    GS_TRY(require_table(job, gs_state_find(recipe, "needs_supply"), given->supply, "--supply"));
    GS_TRY(require_table(job, gs_state_find(recipe, "needs_alarms"), given->alarms, "--alarms"));
    return require_table(job, gs_state_find(recipe, "needs_events"), given->events, "--events");
}

static gs_status join_meter_tables(gs_job *job, preparation *work) {
    const gs_options *options = work->options;
    if (options->grid.categories)
        GS_TRY(gs_categories_join(job, work->pool, options, &work->readings));
    const bool has_areas = options->grid.areas && work->readings.calendar.kind != GS_NAMED_COLUMNS;
    return has_areas ? gs_areas_join(job, work->pool, options, &work->readings) : GS_OK;
}

static gs_status survey(gs_job *job, preparation *work, bool training) {
    gs_prepared *prepared = work->prepared;
    GS_TRY(gs_population_survey(job, work->pool, &work->readings, &prepared->book, training,
                                &prepared->population));
    const gs_grid_options *grid = &work->options->grid;
    const char *path = grid->events ? grid->events : grid->alarms;
    if (prepared->book.events && !prepared->population.with_events &&
        (training || prepared->population.census.meters >= MANY_METERS))
        return gs_refuse_unmatched_ids(job, path, work->readings.name);
    if (prepared->book.events)
        gs_say(job, "%s: events for %" PRId64 " meters", path, prepared->population.with_events);
    return GS_OK;
}

// Too few meters show no season. Then that of the training period stands in, year by year.
static gs_status borrow_season(const gs_state *recipe, const gs_columns *learned,
                               gs_population_pass *population, gs_error *error) {
    const gs_columns days = gs_history_calendar(learned);
    const gs_state *season;
    GS_TRY(gs_state_get_finite(recipe, "season", GS_F32, days.steps, 1, &season, error));
    const int64_t year = gs_max(1, gs_steps_in(&days, 364 * GS_DAY));
    for (int64_t t = 0; t < population->history.steps; t++) {
        int64_t step = gs_step_at(&days, gs_step_time(&population->history, t));
        step -= step < 0             ? gs_floor_div(step, year) * year
                : step >= days.steps ? gs_ceil_div(step - days.steps + 1, year) * year
                                     : 0;
        population->log_season[t] =
            ((const float *)season->data)[gs_clamp(step, 0, days.steps - 1)];
    }
    population->has_season = true;
    return GS_OK;
}

static gs_status open_examples(gs_job *job, const preparation *work, const gs_state *recipe,
                               unsigned kinds) {
    gs_pool *pool = work->pool;
    gs_prepared *prepared = work->prepared;
    gs_example_plan plan = {.extraction = work->extraction,
                            .options = &work->options->clean,
                            .learned = work->learned,
                            .book = &prepared->book,
                            .population = &prepared->population};
    GS_TRY(gs_used_steps_open(job, pool, work->options, recipe, &work->learned, false,
                              &work->readings, &plan.used));
    const gs_state *types = gs_state_find(recipe, "event_types");
    if (types)
        GS_TRY(gs_state_get_texts(pool, recipe, "event_types", plan.event_type_count = types->rows,
                                  &plan.event_types, &job->error));
    const gs_source examples =
        gs_examples_open(job, pool, &work->readings, &prepared->book, &prepared->population, kinds,
                         (uint64_t)work->options->common.seed);
    prepared->has_inspections = kinds & GS_EVERY_LABEL && prepared->book.inspections;
    prepared->rows = gs_example_rows_open(pool, &plan, &examples);
    if (!gs_state_find(recipe, "columns"))
        return GS_OK;
    gs_columns columns;
    GS_TRY(gs_load_feature_names(pool, recipe, &columns, &job->error));
    const gs_source all = prepared->rows;
    return gs_align_names(job, pool, &columns, &all, &prepared->rows);
}

static gs_status join_further_columns(gs_job *job, const preparation *work, const gs_state *recipe,
                                      unsigned kinds) {
    gs_prepared *prepared = work->prepared;
    const bool customers = gs_state_find(recipe, "customers"),
               balance = gs_state_find(recipe, "balance");
    if ((customers || balance) && prepared->rows.calendar.kind != GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error, "the recipe joins tables to rows that are not features");
    GS_TRY(require_table(job, customers, work->options->grid.customers, "--customers"));
    if (customers)
        GS_TRY(gs_customer_columns_join(job, work->pool, work->options, recipe, &prepared->rows));
    if (!balance)
        return GS_OK;
    if (work->readings.calendar.kind == GS_NAMED_COLUMNS)
        return GS_FAIL(&job->error,
                       "%s: the model balances --supply against readings, so it cannot judge a "
                       "table of features",
                       work->readings.name);
    prepared->balance = GS_NEW(work->pool, gs_balance_evidence, 1);
    return gs_balance_columns_join(job, work->pool, work->options, &work->readings, &prepared->book,
                                   kinds & GS_EVERY_LABEL, prepared->balance, &prepared->rows);
}

gs_status gs_prepare_open(gs_job *job, gs_pool *pool, const gs_options *options,
                          gs_extraction extraction, const gs_state *recipe,
                          const gs_source *readings, unsigned kinds, gs_prepared *prepared) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    *prepared = (gs_prepared){0};
    preparation work = {pool, options, extraction, .readings = *readings, .prepared = prepared};
    GS_TRY(gs_columns_load(pool, gs_state_find(recipe, "calendar"), &work.learned, &job->error));
    if (readings->calendar.kind != GS_NAMED_COLUMNS)
        GS_TRY(require_tables(job, &options->grid, recipe));
    GS_TRY(join_meter_tables(job, &work));
    if (!gs_is_as_of(recipe)) {
        if (options->grid.events)
            gs_warn(job, "--events has no effect, since the model learned on whole periods; train "
                         "with --events too.");
        GS_TRY(gs_period_rows_open(job, pool, options, extraction, recipe, &work.learned,
                                   &work.readings, &prepared->rows));
        return join_further_columns(job, &work, recipe, kinds);
    }
    if (work.learned.kind == GS_NAMED_COLUMNS || extraction == GS_INDICATORS)
        return GS_FAIL(&job->error, "the part 'as_of' does not go with the rest of the recipe");
    GS_TRY(gs_check_step(job, &work.learned, readings));
    GS_TRY(gs_record_book_read(job, pool, options, &readings->calendar, &prepared->book));
    GS_TRY(survey(job, &work, false));
    if (!prepared->population.has_season && gs_state_find(recipe, "season"))
        GS_TRY(borrow_season(recipe, &work.learned, &prepared->population, &job->error));
    GS_TRY(open_examples(job, &work, recipe, kinds));
    return join_further_columns(job, &work, recipe, kinds);
}

static void save_event_types(const gs_options *options, const gs_record_book *book,
                             gs_state *recipe) {
    const char *names[GS_OTHER_EVENT + MOST_LEARNED_TYPES];
    int64_t count = 0;
    for (gs_record_kind kind = GS_MOVE_IN; options->grid.events && kind < GS_OTHER_EVENT; kind++)
        names[count++] = gs_record_name(kind);
    for (int64_t t = 0; t < gs_min(book->types.count, MOST_LEARNED_TYPES); t++)
        if (book->types.items[t].counts[0] >= FEWEST_EVENTS)
            names[count++] = book->types.items[t].name;
    if (count)
        gs_state_put_texts(recipe, "event_types", names, count);
    if (options->grid.events)
        gs_state_put_int(recipe, "needs_events", 1);
    if (options->grid.alarms)
        gs_state_put_int(recipe, "needs_alarms", 1);
}

static gs_status check_inspection_dates(gs_job *job, const preparation *work) {
    const gs_record_book *book = &work->prepared->book;
    const gs_record *records = book->records.records;
    const char *path = gs_label_table(&work->options->input),
               *period = gs_columns_describe(work->pool, &work->learned);
    int64_t usable = 0;
    for (int64_t i = 0; i < book->records.count; i++)
        usable += gs_is_inspection(&records[i]) &&
                  gs_inspection_is_usable(&work->learned, records[i].time);
    usable = gs_total(job->comm, usable);
    if (book->inspections && !usable)
        return GS_FAIL(
            &job->error,
            "%s: none of its inspections follows a reading of the %s; give the inspections of that "
            "period or, if its dates are not those of inspections, --label-dates ignore",
            path, period);
    if (book->inspections)
        gs_say(job, "%s: %" PRId64 " inspections, each learned from the readings before its date",
               path, usable);
    if (usable < book->inspections)
        gs_say(job,
               "%s: %" PRId64 " more lie before the %s or long after, and are not learned from",
               path, book->inspections - usable, period);
    return GS_OK;
}

static gs_status fit_examples(gs_job *job, preparation *work, gs_practice practice,
                              gs_state *recipe) {
    gs_prepared *prepared = work->prepared;
    const gs_population_pass *population = &prepared->population;
    gs_state_put_int(recipe, "as_of", 1);
    GS_TRY(check_inspection_dates(job, work));
    GS_TRY(survey(job, work, true));
    if (population->has_season)
        gs_state_put(recipe, "season", GS_F32, population->history.steps, 1,
                     population->log_season);
    if (work->extraction == GS_PROFILE)
        save_event_types(work->options, &prepared->book, recipe);
    GS_TRY(open_examples(job, work, recipe,
                         GS_EVERY_LABEL | GS_BACKGROUND | (practice ? GS_PRACTICE : 0)));
    if (work->extraction == GS_PROFILE && work->learned.kind == GS_STEP_MONTHS) {
        const gs_source all = prepared->rows;
        const gs_columns few = gs_features_for_months(work->pool, &all.calendar);
        GS_TRY(gs_align_names(job, work->pool, &few, &all, &prepared->rows));
    }
    if (!gs_keeps_steps(work->extraction))
        gs_columns_save(&prepared->rows.calendar, gs_state_group(recipe, "columns"));
    return GS_OK;
}

static gs_status choose_as_of(gs_job *job, preparation *work, gs_practice practice, bool *as_of) {
    const gs_options *options = work->options;
    *as_of = false;
    if (work->learned.kind == GS_NAMED_COLUMNS || work->extraction == GS_INDICATORS ||
        options->method.dealt_folds)
        return GS_OK;
    gs_record_book *book = &work->prepared->book;
    GS_TRY(gs_record_book_read(job, work->pool, options, NULL, book));
    *as_of = book->inspections || options->grid.events || practice == GS_PRACTICE_ALWAYS;
    if (!*as_of || !(options->grid.events || options->grid.alarms))
        return GS_OK;
    gs_release(book->records.records);
    return gs_record_book_read(job, work->pool, options, &work->learned, book);
}

static void warn_of_unused_tables(const gs_job *job, const preparation *work, bool as_of) {
    const gs_grid_options *grid = &work->options->grid;
    if ((grid->supply || grid->alarms) && work->extraction != GS_PROFILE &&
        work->extraction != GS_INDICATORS)
        gs_say(job, "only 'profile' and 'indicators' use --supply and --alarms");
    if (grid->customers && gs_keeps_steps(work->extraction))
        gs_warn_of_unused_option(job, "customers", "features that are single readings");
    if (grid->events && !as_of)
        gs_warn_of_unused_option(job, "events", "the indicators, or a table of features");
}

gs_status gs_prepare_training(gs_job *job, gs_pool *pool, const gs_options *options,
                              gs_extraction extraction, gs_practice practice,
                              const gs_source *readings, gs_state *recipe, gs_prepared *prepared) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    *prepared = (gs_prepared){0};
    preparation work = {pool, options, extraction, readings->calendar, *readings, prepared};
    const bool has_dates = work.learned.kind != GS_NAMED_COLUMNS,
               is_current = !options->method.dealt_folds;
    bool as_of;
    GS_TRY(choose_as_of(job, &work, practice, &as_of));
    warn_of_unused_tables(job, &work, as_of);
    GS_TRY(join_meter_tables(job, &work));
    gs_columns_save(&work.learned, gs_state_group(recipe, "calendar"));
    if (has_dates)
        GS_TRY(gs_used_steps_fit(job, options, readings, recipe));
    if (has_dates && is_current)
        gs_state_put_int(recipe, "repairs", 1);
    if (has_dates && !as_of)
        GS_TRY(gs_period_rows_fit(job, options, extraction, &work.learned, recipe));
    GS_TRY(as_of ? fit_examples(job, &work, practice, recipe)
                 : gs_period_rows_open(job, pool, options, extraction, recipe, &work.learned,
                                       &work.readings, &prepared->rows));
    if (options->grid.customers && !gs_keeps_steps(extraction))
        GS_TRY(gs_customer_columns_fit(
            job, options, as_of && extraction == GS_PROFILE ? &prepared->population : NULL,
            recipe));
    if (options->grid.supply && extraction == GS_PROFILE && has_dates && is_current) {
        gs_state_put_int(recipe, "balance", 1);
        gs_state_put_int(recipe, "needs_supply", 1);
    }
    return join_further_columns(job, &work, recipe, GS_EVERY_LABEL);
}
