#include "mpi/nilm/compare.h"

#include "mpi/job/loop.h"
#include "src/options/settings.h"

#include <inttypes.h>
#include <string.h>

enum { OUTCOME_VALUES = sizeof(gs_nilm_outcome) / sizeof(double) };

static gs_status parse_method(gs_pool *pool, const char *label, gs_options *options,
                              const gs_nilm_method **method, gs_error *error) {
    char *rest = gs_format(pool, "%s", label);
    options->nilm.method = strsep(&rest, ":");
    for (const char *item; (item = strsep(&rest, ":"));) {
        const gs_setting own = gs_setting_of(pool, item);
        if (!own.value ||
            gs_is_option_among(own.name, "appliance appliances step holdout validation on-watts"))
            return GS_FAIL_USAGE(
                error, "'%s' must be OPTION=VALUE, of an option that methods need not share",
                own.name);
        const unsigned groups =
            strcmp(own.name, "seed") ? GS_NILM_MODEL_OPTIONS : GS_COMMON_OPTIONS;
        GS_TRY(gs_options_set(options, groups, own.name, own.value, error));
    }
    gs_options tried = *options;
    return gs_nilm_method_choose(&tried, method, error);
}

// Also turns every method to the appliance, and checks that it can learn from these houses.
static gs_status load_appliance(gs_job *job, gs_pool *pool, gs_nilm_comparison *plan, int appliance,
                                gs_houses *houses) {
    gs_options shared = plan->shared;
    shared.nilm.appliance = plan->appliances.items[appliance];
    GS_TRY(gs_load_training_houses(job, pool, plan->houses, &shared, houses));
    for (int m = 0; m < plan->methods.count; m++) {
        plan->options[m].nilm.appliance = shared.nilm.appliance;
        GS_TRY(gs_nilm_plan_make(job, &plan->options[m], houses, &(gs_nilm_plan){0}));
    }
    return GS_OK;
}

gs_status gs_nilm_comparison_plan(gs_job *job, gs_pool *pool, gs_nilm_comparison *comparison) {
    if (comparison->shared.nilm.holdout == 0 && !comparison->houses.tested->count)
        return GS_FAIL_USAGE(&job->error, "a comparison needs --holdout above 0, or --test-house");
    if (comparison->appliances.count > 1 && comparison->shared.houses.appliance_column)
        return GS_FAIL_USAGE(&job->error, "--appliance-column can stand for only one appliance");
    for (int m = 0; m < comparison->methods.count; m++) {
        gs_options *options = &comparison->options[m];
        *options = comparison->shared;
        options->nilm.appliance = comparison->appliances.items[0];
        GS_TRY(parse_method(pool, comparison->methods.items[m], options, &comparison->chosen[m],
                            &job->error));
    }
    GS_QUIET(job);
    for (int appliance = 1; appliance < comparison->appliances.count; appliance++) {
        GS_SCRATCH(scratch);
        GS_TRY(load_appliance(job, scratch, comparison, appliance, &(gs_houses){0}));
    }
    return GS_OK;
}

// Leaves only "outcome" in the group.
static gs_status try_method(gs_job *job, const gs_options *options, const gs_houses *houses,
                            gs_state *group) {
    GS_SCRATCH(scratch);
    gs_nilm_plan plan;
    gs_nilm_fit fit;
    GS_TRY(gs_nilm_plan_make(job, options, houses, &plan));
    GS_TRY(gs_nilm_fit_model(job, scratch, &plan, houses, gs_state_group(group, "model"), &fit));
    gs_nilm_outcome found = {.seconds = fit.seconds};
    memcpy(found.figures, fit.test.mean.of_model, sizeof found.figures);
    memcpy(found.of_zero, fit.test.mean.of_zero, sizeof found.of_zero);
    gs_state_remove(group, "model");
    gs_state_put(group, "outcome", GS_F64, 1, OUTCOME_VALUES, &found);
    return gs_pause_point(job);
}

// A checkpoint's work is filed under its data's checksum, so other data starts afresh.
static gs_status try_appliance(gs_job *job, gs_nilm_comparison *plan, int appliance,
                               gs_state *work) {
    GS_SCRATCH(scratch);
    gs_houses houses;
    GS_TRY(load_appliance(job, scratch, plan, appliance, &houses));
    work =
        gs_state_group(gs_state_item(work, appliance),
                       gs_format(scratch, "%016" PRIx64, gs_houses_checksum(job->comm, &houses)));
    for (int m = 0; m < plan->methods.count; m++) {
        gs_state *group = gs_state_item(work, m);
        const char *part = job->part =
            gs_format(scratch, "%s, %s", plan->appliances.items[appliance], plan->methods.items[m]);
        const gs_status status = gs_state_find(group, "outcome")
                                     ? GS_OK
                                     : try_method(job, &plan->options[m], &houses, group);
        job->part = NULL;
        GS_TRY(status);
        const gs_state *saved;
        GS_TRY(gs_state_get(group, "outcome", GS_F64, 1, OUTCOME_VALUES, &saved, &job->error));
        const gs_nilm_outcome *found =
            memcpy(&plan->outcomes[appliance][m], saved->data, sizeof *found);
        gs_say(job, "%s: MAE %.2f W, trained in %.1f s", part, found->figures[GS_NILM_MAE],
               found->seconds);
    }
    return GS_OK;
}

gs_status gs_nilm_comparison_run(gs_job *job, gs_nilm_comparison *comparison, gs_state *work) {
    for (int appliance = 0; appliance < comparison->appliances.count; appliance++)
        GS_TRY(try_appliance(job, comparison, appliance, work));
    return GS_OK;
}
