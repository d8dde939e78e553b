#include "jobs/nilm_figures.h"
#include "jobs/nilm_input.h"
#include "jobs/result.h"
#include "mpi/job/loop.h"
#include "src/options/value.h"
#include "src/page/escape.h"
#include "src/text/cell.h"

#include <string.h>

enum { LEAST_CELL_WIDTH = 10 };

typedef struct {
    const char *methods, *appliances;
    gs_list test_houses;
} compare_options;

#define AT(member) offsetof(compare_options, member)

static const gs_option own_options[] = {
    {"methods", GS_TEXT, AT(methods), "A,B,C", "knn,dae,rf,xgb,svr,lstm,seq2seq,seq2point,arnn",
     .help = "the methods; each may carry options, as in arnn:branches=classifier"},
    {"appliances", GS_TEXT, AT(appliances), "A,B,C", .help = "in place of one --appliance"},
    GS_TEST_HOUSE_OPTION(AT(test_houses)),
    {0},
};

// All its members are doubles, as a checkpoint keeps them.
typedef struct {
    double figures[GS_NILM_FIGURES], of_zero[GS_NILM_FIGURES], seconds;
} outcome;

enum { OUTCOME_VALUES = sizeof(outcome) / sizeof(double) };

typedef struct {
    gs_list methods, appliances;
    gs_options options[GS_MOST_ITEMS];              // of each method
    outcome outcomes[GS_MOST_ITEMS][GS_MOST_ITEMS]; // [appliance][method]
} comparison;

// `label` is METHOD, with any number of :OPTION=VALUE.
static gs_status parse_method(gs_pool *pool, const char *label, gs_options *options,
                              gs_error *error) {
    char *rest = gs_format(pool, "%s", label);
    options->nilm.method = strsep(&rest, ":");
    for (char *value; (value = strsep(&rest, ":"));) {
        const char *name = strsep(&value, "=");
        if (!value ||
            gs_cell_among(gs_cell_of(name), "appliance|step|holdout|validation|on-watts") >= 0)
            return GS_FAIL_USAGE(error,
                                 "'%s' must be OPTION=VALUE, of an option that methods need "
                                 "not share",
                                 name);
        GS_TRY(gs_options_set(options,
                              strcmp(name, "seed") ? GS_NILM_MODEL_OPTIONS : GS_COMMON_OPTIONS,
                              name, value, error));
    }
    gs_options tried = *options;
    const gs_nilm_method *method;
    return gs_nilm_method_choose(&tried, &method, error);
}

static gs_status plan_comparison(gs_call *call, comparison *plan) {
    const compare_options *own = call->own;
    gs_error *error = &call->job->error;
    const char *appliances = own->appliances ? own->appliances : call->options.nilm.appliance;
    if (!appliances)
        return GS_FAIL_USAGE(error, "name the appliances, as in --appliances kettle,fridge");
    if (call->options.nilm.holdout == 0 && !own->test_houses.count)
        return GS_FAIL_USAGE(error, "a comparison needs --holdout above 0, or --test-house");
    GS_TRY(gs_option_split(call->pool, "appliances", appliances, &plan->appliances, error));
    GS_TRY(gs_option_split(call->pool, "methods", own->methods, &plan->methods, error));
    if (plan->appliances.count > 1 && call->options.houses.appliance_column)
        return GS_FAIL_USAGE(error, "--appliance-column can stand for only one appliance");
    for (int m = 0; m < plan->methods.count; m++) {
        plan->options[m] = call->options;
        plan->options[m].nilm.appliance = plan->appliances.items[0];
        GS_TRY(parse_method(call->pool, plan->methods.items[m], &plan->options[m], error));
    }
    return GS_OK;
}

// Leaves only "outcome" in the group.
static gs_status try_method(gs_job *job, const gs_options *options, const gs_houses *houses,
                            gs_state *group) {
    GS_SCRATCH(scratch);
    gs_nilm_plan plan;
    GS_TRY(gs_nilm_plan_make(job, options, houses, &plan));
    const double started = gs_now();
    gs_state *state = gs_state_group(group, "model");
    GS_TRY(gs_nilm_train(job, &plan, houses, state));
    outcome found = {.seconds = gs_now() - started};
    gs_max_f64(job->comm, &found.seconds, 1);
    gs_nilm_model model;
    GS_TRY(gs_nilm_model_open(job, scratch, state, &model));
    const gs_nilm_figures figures = gs_nilm_measure(job, &model.decoder, houses, GS_TEST_TIME);
    memcpy(found.figures, figures.of_model, sizeof found.figures);
    memcpy(found.of_zero, figures.of_zero, sizeof found.of_zero);
    gs_state_remove(group, "model");
    gs_state_put(group, "outcome", GS_F64, 1, OUTCOME_VALUES, &found);
    return gs_pause_point(job);
}

// Also turns every method to the appliance, and checks that it can learn from these houses.
static gs_status load_appliance(gs_call *call, gs_pool *pool, comparison *plan, int appliance,
                                gs_houses *houses) {
    const compare_options *own = call->own;
    gs_options shared = call->options;
    shared.nilm.appliance = plan->appliances.items[appliance];
    GS_TRY(gs_load_training_houses(call, pool, &own->test_houses, &shared, houses));
    for (int m = 0; m < plan->methods.count; m++) {
        plan->options[m].nilm.appliance = shared.nilm.appliance;
        GS_TRY(gs_nilm_plan_make(call->job, &plan->options[m], houses, &(gs_nilm_plan){0}));
    }
    return GS_OK;
}

// So that a mistake in a later appliance does not end the run after hours of training.
static gs_status check_later_appliances(gs_call *call, comparison *plan) {
    for (int appliance = 1; appliance < plan->appliances.count; appliance++) {
        GS_SCRATCH(scratch);
        call->job->quiet = true;
        GS_TRY(load_appliance(call, scratch, plan, appliance, &(gs_houses){0}));
        call->job->quiet = call->options.common.quiet;
    }
    return GS_OK;
}

// A checkpoint's work is filed under its data's checksum, so other data starts afresh.
static gs_status try_appliance(gs_call *call, comparison *plan, int appliance, gs_state *work) {
    GS_SCRATCH(scratch);
    gs_job *job = call->job;
    gs_houses houses;
    GS_TRY(load_appliance(call, scratch, plan, appliance, &houses));
    work = gs_state_group(gs_state_item(work, appliance),
                          gs_format_checksum(gs_houses_checksum(job->comm, &houses)).text);
    for (int m = 0; m < plan->methods.count; m++) {
        gs_state *group = gs_state_item(work, m);
        job->part = gs_format(call->pool, "%s, %s", plan->appliances.items[appliance],
                              plan->methods.items[m]);
        if (!gs_state_find(group, "outcome"))
            GS_TRY(try_method(job, &plan->options[m], &houses, group));
        const gs_state *saved;
        GS_TRY(gs_state_get(group, "outcome", GS_F64, 1, OUTCOME_VALUES, &saved, &job->error));
        const outcome *found = memcpy(&plan->outcomes[appliance][m], saved->data, sizeof *found);
        gs_say(job, "%s: MAE %.2f W, trained in %.1f s", job->part, found->figures[GS_NILM_MAE],
               found->seconds);
    }
    job->part = NULL;
    return GS_OK;
}

static int widest(const gs_list *names, int least) {
    for (int i = 0; i < names->count; i++)
        least = (int)gs_max(least, (int64_t)strlen(names->items[i]) + 2);
    return least;
}

// A row for each method, then one for always estimating zero.
static void print_table(const gs_job *job, const comparison *plan, gs_nilm_figure figure) {
    GS_SCRATCH(scratch);
    const int first = widest(&plan->methods, (int)sizeof "always zero");
    const int width = widest(&plan->appliances, LEAST_CELL_WIDTH);
    gs_text table = {.pool = scratch};
    gs_text_add(&table, "%-*s", first, gs_nilm_figure_names[figure].title);
    for (int a = 0; a < plan->appliances.count; a++)
        gs_text_add(&table, "%*s", width, gs_printable(scratch, plan->appliances.items[a]));
    for (int m = 0; m <= plan->methods.count; m++) {
        const bool zero = m == plan->methods.count;
        gs_text_add(&table, "\n%-*s", first, zero ? "always zero" : plan->methods.items[m]);
        for (int a = 0; a < plan->appliances.count; a++)
            gs_add_nilm_figure(&table, width, figure,
                               zero ? plan->outcomes[a]->of_zero[figure]
                                    : plan->outcomes[a][m].figures[figure]);
    }
    gs_print(job, "%s\n", table.bytes);
}

static json_t *rows_json(const comparison *plan) {
    json_t *rows = json_array();
    for (int a = 0; a < plan->appliances.count; a++)
        for (int m = 0; m < plan->methods.count; m++) {
            const outcome *found = &plan->outcomes[a][m];
            json_array_append_new(
                rows,
                json_pack("{s:s, s:s, s:o, s:o, s:f}", "appliance", plan->appliances.items[a],
                          "method", plan->methods.items[m], "metrics",
                          gs_nilm_figures_json(found->figures), "zero_metrics",
                          gs_nilm_figures_json(found->of_zero), "fit_seconds", found->seconds));
        }
    return rows;
}

static gs_status compare(gs_call *call) {
    const compare_options *own = call->own;
    comparison *plan = GS_NEW(call->pool, comparison, 1);
    GS_TRY(plan_comparison(call, plan));
    GS_TRY(check_later_appliances(call, plan));
    gs_state *identity = gs_state_create(call->pool);
    gs_state_put_text(identity, "the command", "nilm compare");
    gs_state_put_text(identity, "--methods", own->methods);
    gs_state_put_text(identity, "--appliances", own->appliances ? own->appliances : "not set");
    gs_checkpoint *checkpoint;
    GS_TRY(gs_begin_nilm_checkpoint(call, identity, &checkpoint));
    for (int appliance = 0; appliance < plan->appliances.count; appliance++)
        GS_TRY(try_appliance(call, plan, appliance, checkpoint->work));
    for (int figure = 0; figure < GS_NILM_FIGURES; figure++)
        print_table(call->job, plan, figure);
    json_object_set_new(call->result, "methods", rows_json(plan));
    gs_checkpoint_end(call->job, checkpoint);
    return GS_OK;
}

const gs_command gs_nilm_compare_command = {
    .name = "nilm compare",
    .arguments = "HOUSE... --appliances A,B --methods A,B,C",
    .summary = "Train and test several methods on several appliances, with the same split.",
    .least_arguments = 1,
    .most_arguments = GS_ANY,
    .groups = GS_HOUSES_OPTIONS | GS_NILM_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(compare_options),
    .run = compare,
};
