#include "mpi/api/result.h"
#include "mpi/model/fit.h"
#include "mpi/report/comparison.h"
#include "src/base/numeric.h"
#include "src/options/value.h"

#include <math.h>

typedef struct {
    const char *methods, *shares, *output, *report;
    int paper;
    int64_t redraws;
} compare_options;

#define AT(member) offsetof(compare_options, member)

static const gs_option own_options[] = {
    {"methods", GS_TEXT, AT(methods), "A,B,C",
     .help = "the methods; each may carry options, as in profile+gbdt:leaves=63"},
    {"paper", GS_CHOICE, AT(paper), GS_PAPER_NAMES, .help = "that paper's tables, by its protocol"},
    {"shares", GS_TEXT, AT(shares), "A,B,C",
     .help = "run each method on these shares of the training meters"},
    {"redraws", GS_INT, AT(redraws), "N", "400", 40, 100000, "bootstrap samples for the intervals"},
    {"output", GS_OUTPUT_PATH, AT(output), "FILE", .help = "also write the figures as one table"},
    GS_REPORT_OPTION(AT(report)),
    {0},
};

// One row of the result table, with the names of its columns.
typedef struct {
    gs_result_column columns[3 * GS_METRICS + 8];
    double values[3 * GS_METRICS + 8];
    int count;
} figures;

static void add_figure(figures *row, const char *name, int decimals, double value) {
    row->columns[row->count] = (gs_result_column){name, decimals};
    row->values[row->count++] = value;
}

static void add_interval(gs_pool *pool, figures *row, const char *name,
                         gs_confidence_interval interval) {
    add_figure(row, gs_format(pool, "%s_low", name), 6, interval.low);
    add_figure(row, gs_format(pool, "%s_high", name), 6, interval.high);
}

static figures *figures_of(gs_pool *pool, const gs_contender *contender) {
    figures *row = GS_NEW(pool, figures, 1);
    add_figure(row, "method", GS_TEXT_CELLS, NAN);
    add_figure(row, "table", GS_TEXT_CELLS, NAN);
    add_figure(row, "train_share", GS_NINE_DIGITS, contender->setup.options.method.train_share);
    for (int m = 0; m < GS_METRICS; m++) {
        add_figure(row, gs_metric_names[m].key, 6, contender->outcome.metrics.value[m]);
        if (m < GS_REDRAWN_METRICS)
            add_interval(pool, row, gs_metric_names[m].key, gs_contender_interval(contender, m));
    }
    add_figure(row, "auc_less_best", 6, contender->shortfall);
    add_interval(pool, row, "auc_less_best", contender->shortfall_interval);
    add_figure(row, "seconds", 3, contender->outcome.seconds);
    add_figure(row, "peak_rank_bytes", 0, (double)contender->outcome.peak_bytes);
    return row;
}

static void fill_row(const void *self, int64_t number, gs_pool *pool, gs_result_cell *cells) {
    const gs_contender *contender = (const gs_contender *)self + number;
    const figures *row = figures_of(pool, contender);
    for (int c = 0; c < row->count; c++)
        cells[c].number = row->values[c];
    cells[0].text = contender->label;
    cells[1].text = contender->table;
}

static gs_result_table methods_table(gs_call *call, const gs_contest *contest) {
    const figures *first = figures_of(call->pool, contest->rows);
    return (gs_result_table){"methods",     first->columns,
                             first->count,  call->job->comm->rank ? 0 : contest->count,
                             contest->rows, fill_row};
}

static void put_interval(json_t *object, const char *key, gs_confidence_interval interval) {
    json_object_set_new(
        object, key,
        json_pack("[oo]", gs_json_number(interval.low), gs_json_number(interval.high)));
}

static void put_contender(json_t *object, const gs_contender *row) {
    gs_put_text(object, "method", row->label);
    gs_put_text(object, "table", row->table);
    gs_put_number(object, "train_share", row->setup.options.method.train_share);
    gs_put_metrics(object, "metrics", row->outcome.metrics.value);
    json_t *intervals = gs_put_object(object, "intervals");
    for (int m = 0; m < GS_REDRAWN_METRICS; m++)
        put_interval(intervals, gs_metric_names[m].key, gs_contender_interval(row, m));
    json_t *shortfall = gs_put_object(object, "auc_less_best");
    gs_put_number(shortfall, "value", row->shortfall);
    put_interval(shortfall, "interval", row->shortfall_interval);
    gs_put_number(object, "seconds", row->outcome.seconds);
    gs_put_count(object, "peak_rank_bytes", row->outcome.peak_bytes);
}

static gs_status plan_contest(gs_call *call, gs_contest *contest) {
    const compare_options *own = call->own;
    if (!own->methods == (own->paper == GS_UNSET) || gs_settings_find(&call->typed, "method"))
        return GS_FAIL_USAGE(&call->job->error, "compare needs either --methods A,B,C or --paper");
    const gs_paper listed = {.tables = {{"Methods on the same held-out meters", own->methods}}};
    GS_TRY(gs_contest_plan(call->pool, &call->options, &call->typed,
                           own->methods ? &listed : &gs_papers[own->paper], own->shares, contest,
                           &call->job->error));
    call->options = contest->options;
    const gs_setup **setups = GS_NEW(call->pool, const gs_setup *, contest->count);
    for (int i = 0; i < contest->count; i++)
        setups[i] = &contest->rows[i].setup;
    gs_warn_of_unused_options(call->job, setups, contest->count);
    return GS_OK;
}

static gs_status return_contest(gs_call *call, const gs_contest *contest, const char *input_name) {
    const compare_options *own = call->own;
    json_t *methods = gs_put_array(call->result, "methods");
    for (const gs_contender *row = contest->rows; row < contest->rows + contest->count; row++) {
        put_contender(gs_append_object(methods), row);
        call->earlier_peak_bytes = gs_max(call->earlier_peak_bytes, row->outcome.peak_bytes);
    }
    if (own->report)
        GS_TRY(gs_report_comparison(call->job, own->report, input_name, contest));
    return gs_call_add_table(call, methods_table(call, contest), own->output);
}

static gs_status compare(gs_call *call) {
    gs_job *job = call->job;
    gs_pool *pool = call->pool;
    const compare_options *own = call->own;
    GS_TRY(gs_training_resume_as_begun(job, &call->options));
    gs_contest contest;
    GS_TRY(plan_contest(call, &contest));
    gs_source readings;
    GS_TRY(gs_input_open(job, pool, &call->options, &call->input, &readings));
    for (int i = 0; i < contest.count; i++)
        GS_TRY(gs_size_training(job, pool, &contest.rows[i].setup, &readings, NULL));
    gs_comparison comparison = {.sets = {.parent = pool, .readings = &readings},
                                .redraw_count = own->redraws};
    const gs_training_set *first;
    GS_TRY(gs_training_set_cached(job, &comparison.sets, &contest.rows->setup, &first));
    gs_note_input(call, &first->census, &readings.calendar);
    gs_state *saved = gs_state_create(pool);
    gs_option_table_save(own_options, own, saved);
    gs_checkpoint *checkpoint;
    GS_TRY(gs_training_checkpoint_begin(job, pool, "compare", &call->options, saved, first,
                                        &checkpoint));
    comparison.state = checkpoint->work;
    GS_TRY(gs_contest_run(job, pool, &comparison, &contest));
    GS_TRY(return_contest(call, &contest, readings.name));
    gs_checkpoint_end(job, checkpoint);
    return GS_OK;
}

const gs_operation gs_compare_operation = {
    .name = "compare",
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(compare_options),
    .run = compare,
};
