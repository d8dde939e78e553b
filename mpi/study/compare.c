#include "mpi/study/compare.h"

#include "src/options/value.h"

#include <string.h>

static const char BASELINE[] = "profile+level";

typedef struct {
    gs_pool *pool;
    const gs_settings *typed;
    const char *protocol; // lies beneath every method; may be null
    const char *split;    // lies above every method
    gs_contest *contest;
    int64_t capacity;
} planner;

static gs_status choose_split(planner *plan, gs_error *error) {
    gs_options *options = &plan->contest->options;
    gs_setup plain;
    GS_TRY(gs_setup_resolve(plan->pool, options, BASELINE, plan->protocol, plan->typed, NULL,
                            &plain, error));
    const gs_method_options *split = &plain.options.method;
    if (split->holdout == 0)
        return GS_FAIL_USAGE(error, "--holdout 0 leaves no meters to compare on");
    options->method = *split;
    options->method.name = NULL;
    plan->split = split->holdout == GS_UNSET
                      ? gs_format(plan->pool, "folds=%d", (int)split->folds)
                      : gs_format(plan->pool, "holdout=%.17g", split->holdout);
    return GS_OK;
}

static gs_setup *add_row(planner *plan, const char *table, const char *label) {
    gs_contest *contest = plan->contest;
    contest->rows = gs_reserve(plan->pool, contest->rows, &plan->capacity, contest->count + 1,
                               sizeof(gs_contender));
    contest->rows[contest->count] = (gs_contender){.label = label, .table = table};
    return &contest->rows[contest->count++].setup;
}

static gs_status plan_row(planner *plan, const char *table, const char *entry, gs_error *error) {
    return gs_setup_of_entry(plan->pool, &plan->contest->options,
                             gs_format(plan->pool, "%s:%s", entry, plan->split), plan->protocol,
                             plan->typed, add_row(plan, table, entry), error);
}

static gs_status plan_table(planner *plan, const gs_table_plan *table, gs_error *error) {
    gs_pool *pool = plan->pool;
    gs_list methods, shares = {.count = 1};
    GS_TRY(gs_option_split(pool, "methods", table->methods, &methods, error));
    if (table->shares)
        GS_TRY(gs_option_split(pool, "shares", table->shares, &shares, error));
    for (int m = 0; m < methods.count; m++)
        for (int s = 0; s < shares.count; s++) {
            const char *entry = table->shares ? gs_format(pool, "%s:train-share=%s",
                                                          methods.items[m], shares.items[s])
                                              : methods.items[m];
            GS_TRY(plan_row(plan, table->title, entry, error));
        }
    return gs_setup_resolve(pool, &plan->contest->options, BASELINE, NULL, NULL, plan->split,
                            add_row(plan, table->title, "mean use (no model)"), error);
}

gs_status gs_contest_plan(gs_pool *pool, const gs_options *options, const gs_settings *typed,
                          const gs_paper *paper, const char *shares, gs_contest *contest,
                          gs_error *error) {
    *contest = (gs_contest){.options = *options};
    planner plan = {.pool = pool,
                    .typed = typed,
                    .protocol = paper->preset ? gs_preset_find(paper->preset)->protocol : NULL,
                    .contest = contest};
    GS_TRY(choose_split(&plan, error));
    for (int t = 0; t < GS_MOST_TABLES && paper->tables[t].title; t++) {
        gs_table_plan table = paper->tables[t];
        if (shares && (table.shares || !paper->preset))
            table.shares = shares;
        GS_TRY(plan_table(&plan, &table, error));
    }
    return GS_OK;
}

int gs_contest_table_rows(const gs_contest *contest, int first) {
    int end = first;
    while (end < contest->count && contest->rows[end].table == contest->rows[first].table)
        end++;
    return end - first;
}

static void measure_shortfalls(gs_contender *rows, int count) {
    const gs_outcome *best = &rows->outcome;
    for (int i = 1; i < count; i++)
        if (rows[i].outcome.metrics.value[GS_AUC] > best->metrics.value[GS_AUC])
            best = &rows[i].outcome;
    for (gs_contender *row = rows; row < rows + count; row++) {
        row->shortfall = row->outcome.metrics.value[GS_AUC] - best->metrics.value[GS_AUC];
        row->shortfall_interval =
            gs_bootstrap_interval(row->outcome.redraws, best->redraws, best->redraw_count, GS_AUC);
    }
}

gs_status gs_contest_run(gs_job *job, gs_pool *pool, gs_comparison *comparison,
                         gs_contest *contest) {
    for (gs_contender *row = contest->rows; row < contest->rows + contest->count; row++) {
        job->part = row->label;
        const gs_status status =
            gs_comparison_outcome(job, pool, comparison, &row->setup, &row->outcome);
        job->part = NULL;
        GS_TRY(status == GS_STOPPED ? status : gs_error_within(&job->error, status, row->label));
        gs_say(job, "%s: AUC %.4f", row->label, row->outcome.metrics.value[GS_AUC]);
    }
    for (int first = 0, count; first < contest->count; first += count) {
        count = gs_contest_table_rows(contest, first);
        measure_shortfalls(contest->rows + first, count);
    }
    return GS_OK;
}

gs_confidence_interval gs_contender_interval(const gs_contender *row, gs_metric metric) {
    return gs_bootstrap_interval(row->outcome.redraws, NULL, row->outcome.redraw_count, metric);
}
