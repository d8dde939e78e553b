#include "mpi/study/search.h"

#include "mpi/comm/exchange.h"
#include "mpi/input/input.h"
#include "mpi/job/loop.h"
#include "src/base/numeric.h"

#include <math.h>

enum { FINDING_COLUMNS = sizeof(gs_finding) / sizeof(double) };

// The ranks that work on one candidate at a time.
typedef struct {
    gs_job *job;
    gs_training_set_cache *sets;
    gs_state *state;
    int number;
} team;

gs_status gs_search_outer_split(gs_job *job, gs_pool *pool, const gs_training_set *set,
                                double holdout, gs_setup *setup, gs_split *split) {
    setup->options.method.folds = GS_UNSET;
    setup->options.method.holdout = holdout;
    return gs_split_plan(job, pool, &setup->options, set, &set->labelled, split);
}

static const gs_state *curve_of(const gs_state *folds, int number) {
    const gs_state *curve;
    gs_error absent;
    const gs_state *classifier = gs_state_find(gs_state_find_item(folds, number), "classifier");
    return gs_state_get(classifier, "curve", GS_F64, GS_ANY, 2, &curve, &absent) ? NULL : curve;
}

static void average_curves(const gs_state *folds, int models, gs_finding *finding) {
    int64_t rounds = INT64_MAX;
    for (int k = 0; k < models; k++)
        rounds = gs_min(rounds, curve_of(folds, k) ? curve_of(folds, k)->rows : 0);
    const int64_t points = gs_min(rounds, GS_CURVE_POINTS);
    for (int64_t p = 0; p < GS_CURVE_POINTS; p++) {
        double *point = finding->curve[p];
        point[0] = point[1] = point[2] = p < points ? 0 : NAN;
        for (int k = 0; p < points && k < models; k++) {
            const int64_t round = gs_even_start(rounds, points, p + 1);
            const double *losses = (const double *)curve_of(folds, k)->data + 2 * (round - 1);
            point[0] = (double)round;
            point[1] += losses[0] / models;
            point[2] += losses[1] / models;
        }
    }
}

static gs_status try_candidate(const team *us, const gs_candidate *candidate, double holdout,
                               gs_finding *finding) {
    GS_SCRATCH(scratch);
    gs_job *job = us->job;
    const gs_training_set *set;
    GS_TRY(gs_training_set_cached(job, us->sets, &candidate->setup, &set));
    const double start = gs_now();
    gs_setup outer_setup = candidate->setup;
    gs_split outer, inner;
    gs_rows held_out, searched;
    GS_TRY(gs_search_outer_split(job, scratch, set, holdout, &outer_setup, &outer));
    gs_split_test_rows(scratch, &outer, 0, &held_out, &searched);
    GS_TRY(gs_split_plan(job, scratch, &candidate->setup.options, set, &searched, &inner));
    gs_state *folds = gs_state_group(us->state, "trial");
    gs_shared_features shared = {gs_state_group(us->state, "features"), 0};
    gs_trial trial;
    GS_TRY(gs_trial_run(job, scratch, &candidate->setup, &inner, folds, &shared, &trial));
    for (int m = 0; m < GS_METRICS; m++) {
        finding->metrics[m] = trial.overall.value[m];
        finding->spreads[m] = gs_metrics_spread(trial.metrics, trial.models, m);
    }
    finding->seconds = gs_now() - start + shared.seconds_saved;
    average_curves(folds, trial.models, finding);
    gs_state_remove(us->state, "trial");
    return GS_OK;
}

// A team's state differs from the others', so it cannot be saved: on a signal the team just stops.
static gs_status save_nothing(gs_job *job, void *self) {
    (void)job;
    (void)self;
    return GS_OK;
}

static gs_status form_team(gs_job *job, gs_pool *pool, const gs_search *search, team *us) {
    us->number = (int)gs_even_part(job->comm->size, search->groups, job->comm->rank);
    us->job = GS_NEW(pool, gs_job, 1);
    *us->job = gs_job_begin(gs_comm_split(pool, job->comm, us->number));
    us->job->listener =
        (gs_listener){.self = job->listener.self, .should_stop = job->listener.should_stop};
    us->job->cancellable = job->cancellable;
    if (job->checkpointer.write)
        us->job->checkpointer = (gs_checkpointer){save_nothing, .every_seconds = INFINITY};
    gs_source *readings = GS_NEW(pool, gs_source, 1);
    us->sets = GS_NEW(pool, gs_training_set_cache, 1);
    *us->sets = (gs_training_set_cache){.parent = pool, .readings = readings};
    us->state = gs_state_create(pool);
    const gs_status status = gs_input_open(
        us->job, pool, &search->candidates->items[0].setup.options, search->input, readings);
    return gs_agree(job->comm, status, &us->job->error);
}

// Each team tries one candidate, from number `first` on.
static gs_status run_wave(gs_job *job, const gs_search *search, const team *us, int first,
                          gs_state *state) {
    GS_SCRATCH(scratch);
    const gs_candidates *candidates = search->candidates;
    const int own = first + us->number;
    gs_finding finding = {0};
    gs_status status = GS_OK;
    if (own < candidates->count) {
        us->job->part = candidates->items[own].settings;
        status = try_candidate(us, &candidates->items[own], candidates->holdout, &finding);
        us->job->part = NULL;
    }
    GS_TRY(gs_agree(job->comm, status, &us->job->error));
    int64_t count;
    const bool reports = own < candidates->count && us->job->comm->rank == 0;
    const gs_finding *wave =
        gs_gather_all(scratch, job->comm, &finding, reports, sizeof finding, &count);
    gs_state_append(state, "findings", GS_F64, count, FINDING_COLUMNS, wave);
    for (int i = 0; i < count; i++)
        gs_say(job, "%d/%d %s: AUC %.4f", first + i + 1, candidates->count,
               candidates->items[first + i].settings, wave[i].metrics[GS_AUC]);
    return GS_OK;
}

static gs_status run_waves(gs_job *job, const gs_search *search, const team *us, gs_state *state) {
    for (;;) {
        const gs_state *found;
        GS_TRY(gs_state_get(state, "findings", GS_F64, GS_ANY, FINDING_COLUMNS, &found,
                            &us->job->error));
        if (found->rows >= search->candidates->count)
            return GS_OK;
        GS_TRY(run_wave(job, search, us, (int)found->rows, state));
        const gs_status status = gs_pause_point(job);
        us->job->error = job->error;
        GS_TRY(status);
    }
}

static gs_status run_in_teams(gs_job *job, const gs_search *search, gs_state *state) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    // What a search on one team left unfinished would be taken for a later candidate's work.
    gs_state_remove(state, "trial");
    team us;
    gs_status status = form_team(job, scratch, search, &us);
    if (status == GS_OK)
        status = run_waves(job, search, &us, state);
    job->error = us.job->error;
    job->comm->seconds += us.job->comm->seconds;
    if (status == GS_STOPPED && job->checkpointer.write)
        GS_TRY(job->checkpointer.write(job, job->checkpointer.self));
    return status;
}

gs_status gs_search_run(gs_job *job, const gs_search *search, gs_state *state,
                        const gs_finding **findings) {
    if (!gs_state_find(state, "findings"))
        gs_state_put(state, "findings", GS_F64, 0, FINDING_COLUMNS, NULL);
    if (search->groups > 1)
        GS_TRY(run_in_teams(job, search, state));
    else
        GS_TRY(run_waves(job, search, &(team){job, search->sets, state, 0}, state));
    *findings = gs_state_find(state, "findings")->data;
    return GS_OK;
}
