#include "mpi/api/nilm.h"
#include "mpi/nilm/compare.h"
#include "src/options/value.h"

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

static void put_outcomes(json_t *rows, const gs_nilm_comparison *comparison) {
    for (int a = 0; a < comparison->appliances.count; a++)
        for (int m = 0; m < comparison->methods.count; m++) {
            const gs_nilm_outcome *found = &comparison->outcomes[a][m];
            json_t *row = gs_append_object(rows);
            gs_put_text(row, "appliance", comparison->appliances.items[a]);
            gs_put_text(row, "method", comparison->methods.items[m]);
            gs_put_nilm_metrics(row, "metrics", found->figures);
            gs_put_nilm_metrics(row, "zero_metrics", found->of_zero);
            gs_put_number(row, "fit_seconds", found->seconds);
        }
}

static gs_status plan_comparison(gs_call *call, gs_nilm_comparison *comparison) {
    const compare_options *own = call->own;
    gs_error *error = &call->job->error;
    const char *appliances = own->appliances ? own->appliances : call->options.nilm.appliance;
    if (!appliances)
        return GS_FAIL_USAGE(error, "name the appliances, as in --appliances kettle,fridge");
    comparison->houses =
        (gs_house_paths){call->input.paths, call->input.path_count, &own->test_houses};
    comparison->shared = call->options;
    GS_TRY(gs_option_split(call->pool, "appliances", appliances, &comparison->appliances, error));
    GS_TRY(gs_option_split(call->pool, "methods", own->methods, &comparison->methods, error));
    GS_TRY(gs_nilm_comparison_plan(call->job, call->pool, comparison));
    gs_warn_of_unused_nilm_options(call, comparison->chosen, comparison->methods.count);
    return GS_OK;
}

static gs_status compare(gs_call *call) {
    const compare_options *own = call->own;
    gs_nilm_comparison *comparison = GS_NEW(call->pool, gs_nilm_comparison, 1);
    bool first_format;
    GS_TRY(gs_nilm_resume_as_begun(call->job, &call->options, &first_format));
    GS_TRY(plan_comparison(call, comparison));
    gs_state *identity = gs_state_create(call->pool);
    gs_state_put_text(identity, "the command", "nilm compare");
    gs_state_put_text(identity, "--methods", own->methods);
    gs_state_put_text(identity, "--appliances", own->appliances ? own->appliances : "not set");
    gs_checkpoint *checkpoint;
    GS_TRY(gs_nilm_checkpoint_begin(call->job, call->pool, call->options, first_format, identity,
                                    &checkpoint));
    GS_TRY(gs_nilm_comparison_run(call->job, comparison, checkpoint->work));
    gs_put_count(call->result, "appliances", comparison->appliances.count);
    put_outcomes(gs_put_array(call->result, "methods"), comparison);
    gs_checkpoint_end(call->job, checkpoint);
    return GS_OK;
}

const gs_operation gs_nilm_compare_operation = {
    .name = "nilm compare",
    .groups = GS_HOUSES_OPTIONS | GS_NILM_MODEL_OPTIONS | GS_LONG_RUN_OPTIONS,
    .own_options = own_options,
    .own_size = sizeof(compare_options),
    .run = compare,
};
