#include "mpi/study/backtest.h"
#include "mpi/api/result.h"
#include "src/options/value.h"
#include "src/readings/period.h"
#include "src/text/date.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *start, *every, *methods, *output;
} backtest_options;

#define AT(member) offsetof(backtest_options, member)
static const gs_option own_options[] = {
    {"start", GS_TEXT, AT(start), "DATE", .help = "the first day whose inspections are tested on"},
    {"every", GS_TEXT, AT(every), "SPAN", "3mo",
     .help = "how often to train again, such as 1mo or 14d"},
    {"methods", GS_TEXT, AT(methods), "A,B",
     .help = "several methods in place of --method; each may carry options, as in "
             "profile+gbdt:leaves=63"},
    {"output", GS_OUTPUT_PATH, AT(output), "FILE", .help = "also write the rounds as a table"},
    {0},
};

static const char CAUTION[] =
    "A backtest can judge only meters that were inspected. They were chosen on suspicion, so these "
    "figures say nothing of the thieves that no crew visited.";

enum { LEADING_COLUMNS = 6 };

static gs_status parse_every(const char *text, int64_t *months, int64_t *days, gs_error *error) {
    char *unit;
    const int64_t count = strtoll(text, &unit, 10);
    *months = !strcmp(unit, "mo") ? count : !strcmp(unit, "y") && count < 100 ? 12 * count : 0;
    *days = !strcmp(unit, "d") ? count : 0;
    if (count < 1 || count > 10000 || !(*months || *days))
        return GS_FAIL_USAGE(
            error, "--every: '%s' is not a span; give days (14d), months (3mo) or years (1y)",
            text);
    return GS_OK;
}

static gs_status plan_methods(gs_call *call, gs_backtest **tests, int *count) {
    const backtest_options *own = call->own;
    gs_error *error = &call->job->error;
    gs_list names = {1, {call->options.method.name}};
    if (own->methods)
        GS_TRY(gs_option_split(call->pool, "methods", own->methods, &names, error));
    *tests = GS_NEW(call->pool, gs_backtest, *count = names.count);
    const gs_setup *setups[GS_MOST_ITEMS];
    for (int i = 0; i < names.count; i++) {
        gs_backtest *test = &(*tests)[i];
        GS_TRY(gs_setup_of_entry(call->pool, &call->options, test->label = names.items[i], NULL,
                                 &call->typed, &test->setup, error));
        setups[i] = &test->setup;
    }
    gs_warn_of_unused_options(call->job, setups, names.count);
    return GS_OK;
}

static gs_status plan(gs_call *call, gs_backtest **tests, int *count) {
    const backtest_options *own = call->own;
    gs_error *error = &call->job->error;
    gs_moment start;
    int64_t months, days;
    if (!own->start || !gs_label_table(&call->options.input))
        return GS_FAIL_USAGE(error, "backtest needs --labels FILE, with dates, and --start DATE");
    if (gs_parse_time(gs_cell_of(own->start), gs_allowed_date_orders(&call->options.input),
                      &start) != GS_PARSED ||
        start.time % GS_DAY != 0)
        return GS_FAIL_USAGE(error, "--start: write the date as 2014-01-31, not as '%s'",
                             own->start);
    GS_TRY(parse_every(own->every, &months, &days, error));
    GS_TRY(plan_methods(call, tests, count));
    GS_TRY(gs_backtest_plan(call->job, call->pool, start.time, months, days, *tests));
    for (gs_backtest *test = *tests + 1; test < *tests + *count; test++) {
        test->round_count = (*tests)->round_count;
        test->rounds =
            gs_copy(call->pool, (*tests)->rounds, test->round_count, sizeof *test->rounds);
    }
    return GS_OK;
}

static void put_round(json_t *object, const gs_backtest_round *round) {
    gs_put_text(object, "from", gs_format_time(round->first, false).text);
    gs_put_text(object, "to", gs_format_time(round->end - GS_DAY, false).text);
    gs_put_count(object, "inspections", round->inspections);
    gs_put_count(object, "thieves", round->thieves);
    gs_put_performance(object, &round->metrics, NULL, 0);
}

static void put_method(json_t *object, const gs_backtest *test) {
    gs_put_text(object, "method", test->label);
    put_round(object, &test->overall);
    json_t *rounds = gs_put_array(object, "rounds");
    for (int64_t r = 0; r < test->round_count; r++) {
        json_t *round = gs_append_object(rounds);
        put_round(round, &test->rounds[r]);
        gs_put_text(round, "learned_from", gs_learned_from_name(test->rounds[r].learned_from));
    }
}

static void fill_row(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells) {
    const gs_backtest *tests = self, *test = &tests[row / tests->round_count];
    const gs_backtest_round *round = &test->rounds[row % test->round_count];
    cells[0].text = test->label;
    cells[1].text = gs_format(pool, "%s", gs_format_time(round->first, false).text);
    cells[2].text = gs_format(pool, "%s", gs_format_time(round->end - GS_DAY, false).text);
    cells[3].text = gs_learned_from_name(round->learned_from);
    cells[4].number = (double)round->inspections;
    cells[5].number = (double)round->thieves;
    for (int m = 0; m < GS_METRICS; m++)
        cells[LEADING_COLUMNS + m].number = round->metrics.value[m];
}

static gs_result_table rounds_table(gs_call *call, const gs_backtest *tests, int count) {
    static const gs_result_column leading[LEADING_COLUMNS] = {
        {"method", GS_TEXT_CELLS},    {"trained_before", GS_TEXT_CELLS},
        {"tested_to", GS_TEXT_CELLS}, {"learned_from", GS_TEXT_CELLS},
        {"inspections", 0},           {"thieves", 0}};
    gs_result_column *columns =
        memcpy(GS_NEW(call->pool, gs_result_column, LEADING_COLUMNS + GS_METRICS), leading,
               sizeof leading);
    for (int m = 0; m < GS_METRICS; m++)
        columns[LEADING_COLUMNS + m] = (gs_result_column){gs_metric_names[m].key, 6};
    return (gs_result_table){"rounds",
                             columns,
                             LEADING_COLUMNS + GS_METRICS,
                             call->job->comm->rank ? 0 : count * tests->round_count,
                             tests,
                             fill_row};
}

static gs_status backtest(gs_call *call) {
    const backtest_options *own = call->own;
    gs_backtest *tests;
    int count;
    GS_TRY(plan(call, &tests, &count));
    json_t *methods = gs_put_array(call->result, "methods");
    for (gs_backtest *test = tests; test < tests + count; test++) {
        GS_TRY(gs_backtest_run(call->job, &call->input, test));
        put_method(gs_append_object(methods), test);
    }
    gs_put_metrics(call->result, "metrics", tests->overall.metrics.value);
    gs_put_text(call->result, "caution", CAUTION);
    return gs_call_add_table(call, rounds_table(call, tests, count), own->output);
}

const gs_operation gs_backtest_operation = {
    .name = "backtest",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(backtest_options),
    .run = backtest,
};
