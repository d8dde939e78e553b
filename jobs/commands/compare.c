#include "jobs/comparison_plan.h"
#include "jobs/comparison_report.h"
#include "jobs/figures.h"
#include "jobs/resumable.h"
#include "jobs/sizing.h"
#include "mpi/files/text_file.h"
#include "mpi/input/input.h"
#include "src/base/numeric.h"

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
    {"output", GS_OUTPUT_PATH, AT(output), "FILE", .help = "also write the tables as CSV"},
    {"report", GS_OUTPUT_PATH, AT(report), "FILE",
     .help = "also write a report: one HTML file that needs no network"},
    {0},
};

typedef struct {
    gs_comparison_table tables[GS_MOST_TABLES];
    int count;
} table_set;

static gs_status plan_tables(gs_call *call, table_set *set) {
    const compare_options *own = call->own;
    if (!own->methods == (own->paper == GS_UNSET) || gs_state_find(call->typed, "method"))
        return GS_FAIL_USAGE(&call->job->error, "compare needs either --methods A,B,C or --paper");
    const gs_paper listed = {.tables = {{"Methods on the same held-out meters", own->methods}}};
    const gs_paper *paper = own->methods ? &listed : &gs_papers[own->paper];
    const char *protocol = paper->preset ? gs_preset_find(paper->preset)->protocol : NULL;
    for (set->count = 0; set->count < GS_MOST_TABLES && paper->tables[set->count].title;
         set->count++) {
        gs_table_plan plan = paper->tables[set->count];
        if (own->shares && (plan.shares || own->methods))
            plan.shares = own->shares;
        GS_TRY(gs_comparison_plan(call, &plan, protocol, &set->tables[set->count]));
    }
    return GS_OK;
}

static gs_status run_tables(gs_call *call, gs_comparison *comparison, table_set *set) {
    gs_job *job = call->job;
    for (gs_comparison_table *table = set->tables; table < set->tables + set->count; table++) {
        for (gs_contender *row = table->rows; row < table->rows + table->count; row++) {
            job->part = row->label;
            const gs_status status =
                gs_comparison_outcome(job, call->pool, comparison, &row->setup, &row->outcome);
            job->part = NULL;
            GS_TRY(status == GS_STOPPED ? status
                                        : gs_error_within(&job->error, status, row->label));
            call->earlier_peak_bytes = gs_max(call->earlier_peak_bytes, row->outcome.peak_bytes);
            gs_say(job, "%s: AUC %.4f", row->label, row->outcome.metrics.value[GS_AUC]);
        }
        gs_comparison_print(job, table);
    }
    return GS_OK;
}

static gs_status write_tables(gs_call *call, const table_set *set) {
    const compare_options *own = call->own;
    json_t *methods = json_array();
    gs_text csv = {.pool = call->pool};
    for (int t = 0; t < set->count; t++) {
        gs_comparison_add_json(methods, &set->tables[t]);
        if (call->job->comm->rank == 0)
            gs_comparison_add_csv(&csv, &set->tables[t]);
    }
    json_object_set_new(call->result, "methods", methods);
    if (own->report)
        GS_TRY(gs_report_comparison(call, own->report, set->tables, set->count));
    return own->output ? gs_write_text(call->job, own->output, &csv) : GS_OK;
}

static gs_status compare(gs_call *call) {
    gs_job *job = call->job;
    const compare_options *own = call->own;
    table_set set = {0};
    GS_TRY(plan_tables(call, &set));
    gs_source readings;
    GS_TRY(gs_input_open(job, call->pool, &call->options,
                         &(gs_input){call->arguments, call->argument_count}, &readings));
    for (int t = 0; t < set.count; t++)
        for (int i = 0; i < set.tables[t].count; i++)
            GS_TRY(gs_size_training(call, &set.tables[t].rows[i].setup, &readings, false));
    gs_comparison comparison = {.samples = {.parent = call->pool, .readings = &readings},
                                .redraw_count = own->redraws};
    const gs_training_set *first;
    GS_TRY(gs_training_set_cached(job, &comparison.samples, &set.tables[0].rows[0].setup, &first));
    gs_report_census(call, &first->census, &readings.calendar);
    gs_checkpoint *checkpoint;
    GS_TRY(gs_begin_resumable(call, "compare", own_options, first, &checkpoint));
    comparison.state = checkpoint->work;
    GS_TRY(run_tables(call, &comparison, &set));
    GS_TRY(write_tables(call, &set));
    gs_checkpoint_end(job, checkpoint);
    return GS_OK;
}

const gs_command gs_compare_command = {
    .name = "compare",
    .arguments = "INPUT... --methods A,B,C",
    .summary = "Run several methods on the same splits, and say which differences are real.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS | GS_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(compare_options),
    .run = compare,
};
