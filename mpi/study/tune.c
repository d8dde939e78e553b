#include "mpi/study/tune.h"

#include "src/base/numeric.h"

// Every group holds all the meters, so by default there are only as many as keep a rank below this.
static const double MOST_BYTES_A_RANK = 5e8;

static int count_groups(const gs_comm *comm, const gs_tuning_plan *plan, const gs_dataset *data) {
    if (plan->input->arrays)
        return 1;
    const double bytes =
        (double)data->total * (double)(data->width * sizeof(float) + sizeof(gs_meter));
    const int64_t wanted =
        gs_int_or(plan->groups, (int64_t)(MOST_BYTES_A_RANK * comm->size / bytes));
    return (int)gs_clamp(wanted, 1, gs_min(comm->size, plan->candidates->count));
}

static gs_status test_best(gs_job *job, gs_pool *pool, double holdout, gs_setup setup,
                           const gs_training_set *set, gs_state *folds, gs_trial *test) {
    gs_split split;
    GS_TRY(gs_search_outer_split(job, pool, set, holdout, &setup, &split));
    return gs_trial_run(job, pool, &setup, &split, folds, NULL, test);
}

gs_status gs_tune(gs_job *job, gs_pool *pool, const gs_tuning_plan *plan,
                  gs_training_set_cache *sets, gs_state *work, gs_tuning *tuning) {
    const gs_candidates *candidates = plan->candidates;
    const gs_search search = {candidates, sets, count_groups(job->comm, plan, &sets->set->data),
                              plan->input};
    gs_say(job, "%d candidates, on %d group(s) of ranks", candidates->count, search.groups);
    *tuning = (gs_tuning){0};
    GS_TRY(gs_search_run(job, &search, gs_state_group(work, "search"), &tuning->findings));
    for (int i = 1; i < candidates->count; i++)
        if (tuning->findings[i].metrics[plan->metric] >
            tuning->findings[tuning->best].metrics[plan->metric])
            tuning->best = i;
    const gs_setup *setup = &candidates->items[tuning->best].setup;
    const gs_training_set *set;
    GS_TRY(gs_training_set_cached(job, sets, setup, &set));
    if (candidates->holdout > 0)
        GS_TRY(test_best(job, pool, candidates->holdout, *setup, set,
                         gs_state_group(work, "tested"), &tuning->test));
    // The lone model that was tested has seen most meters, and would clear the unknown thieves
    // among them. So the model to keep is trained anew, with folds.
    return plan->refit
               ? gs_fit_model(job, pool, setup, set, gs_state_group(work, "model"), &tuning->fit)
               : GS_OK;
}
