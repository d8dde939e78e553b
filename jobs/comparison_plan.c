#include "jobs/comparison_plan.h"

#include "src/options/value.h"

#include <string.h>

static const char BASELINE[] = "profile+level";

static gs_status common_split(gs_call *call, const char *protocol, const char **settings) {
    gs_setup plain;
    GS_TRY(gs_setup_resolve(call->pool, &call->options, BASELINE, protocol, call->typed, NULL,
                            &plain, &call->job->error));
    const gs_method_options *split = &plain.options.method;
    if (split->holdout == 0)
        return GS_FAIL_USAGE(&call->job->error, "--holdout 0 leaves no meters to compare on");
    call->options.method = *split;
    call->options.method.name = NULL;
    *settings = split->holdout == GS_UNSET ? gs_format(call->pool, "folds=%d", (int)split->folds)
                                           : gs_format(call->pool, "holdout=%.17g", split->holdout);
    return GS_OK;
}

// `entry` is METHOD[:option=value...].
static gs_status plan_row(gs_call *call, const char *entry, const char *protocol, const char *above,
                          gs_contender *row) {
    char *settings = gs_format(call->pool, "%s:%s", entry, above);
    const char *name = strsep(&settings, ":");
    for (char *colon; (colon = strchr(settings, ':'));)
        *colon = ' ';
    row->label = entry;
    return gs_setup_resolve(call->pool, &call->options, name, protocol, call->typed, settings,
                            &row->setup, &call->job->error);
}

gs_status gs_comparison_plan(gs_call *call, const gs_table_plan *plan, const char *protocol,
                             gs_comparison_table *table) {
    gs_pool *pool = call->pool;
    gs_list methods, shares = {.count = 1};
    const char *split;
    GS_TRY(common_split(call, protocol, &split));
    GS_TRY(gs_option_split(pool, "methods", plan->methods, &methods, &call->job->error));
    if (plan->shares)
        GS_TRY(gs_option_split(pool, "shares", plan->shares, &shares, &call->job->error));
    *table = (gs_comparison_table){plan->title,
                                   GS_NEW(pool, gs_contender, methods.count * shares.count + 1), 0};
    for (int m = 0; m < methods.count; m++) {
        for (int s = 0; s < shares.count; s++) {
            const char *entry = plan->shares ? gs_format(pool, "%s:train-share=%s",
                                                         methods.items[m], shares.items[s])
                                             : methods.items[m];
            GS_TRY(plan_row(call, entry, protocol, split, &table->rows[table->count++]));
        }
    }
    gs_contender *baseline = &table->rows[table->count++];
    baseline->label = "mean use (no model)";
    return gs_setup_resolve(pool, &call->options, BASELINE, NULL, gs_state_create(pool), split,
                            &baseline->setup, &call->job->error);
}
