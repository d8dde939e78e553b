#include "mpi/model/probe.h"

#include "mpi/stats/ranking.h"
#include "mpi/stats/strata.h"
#include "mpi/train/stage.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <math.h>

enum { FEWEST_OF_A_KIND = 5 };
static const double LEAST_AUC = 0.6, STANDARD_ERRORS = 3;
// A group at the top counts if its odds are this many times the usual, and if chance gives such a
// group less often than exp(-SURPRISE).
static const double LEAST_ODDS_RATIO = 15, SURPRISE = 9;

static bool is_surprising(const gs_roc_curve *roc, const gs_roc_point *top) {
    const double usual = (double)roc->thieves / (double)(roc->thieves + roc->honest);
    const double found = (double)top->thieves, others = (double)top->honest,
                 share = found / (found + others);
    // Chernoff's bound on the binomial tail.
    const double surprise =
        found * log(share / usual) + (others > 0 ? others * log((1 - share) / (1 - usual)) : 0);
    return found * (double)roc->honest >= LEAST_ODDS_RATIO * others * (double)roc->thieves &&
           surprise > SURPRISE;
}

static void judge_scores(gs_comm *comm, const gs_rows *test, const float *scores, gs_probe *probe) {
    GS_SCRATCH(scratch);
    gs_scored *scored = GS_NEW(scratch, gs_scored, test->count);
    for (int64_t i = 0; i < test->count; i++)
        scored[i] = (gs_scored){
            .score = scores[i], .key = gs_row_key(test, i), .thief = gs_is_thief(test, i)};
    const gs_roc_curve roc = gs_roc_build(scratch, comm, scored, test->count);
    probe->auc = gs_roc_auc(comm, &roc);
    probe->separates =
        probe->auc >=
        fmax(LEAST_AUC, 0.5 + STANDARD_ERRORS * gs_chance_error(roc.thieves, roc.honest));
    for (int64_t i = 0; i < roc.count; i++)
        probe->finds_group |= is_surprising(&roc, &roc.points[i]);
    probe->finds_group = gs_any(comm, probe->finds_group);
}

gs_status gs_probe_run(gs_job *job, const gs_table *table, gs_probe *probe) {
    GS_SCRATCH(scratch);
    *probe = (gs_probe){.auc = NAN};
    const gs_rows all = gs_all_rows(scratch, table);
    const gs_strata strata = gs_strata_shuffle(scratch, job->comm, &all, gs_stream(0, "probe", 0));
    if (gs_strata_rarest(&strata) < 3 * FEWEST_OF_A_KIND)
        return GS_OK;
    gs_options options = gs_default_options();
    options.tree.trees = 30;
    options.tree.leaves = 8;
    options.tree.min_leaf = FEWEST_OF_A_KIND;
    options.tree.learning_rate = 0.2;
    const gs_rows none = gs_rows_slice(&all, 0, 0);
    gs_training training = {gs_stage_options_of(&options), .validation = none, .unlabelled = none};
    gs_rows test;
    gs_strata_fold(scratch, &all, &strata, 0, 3, &test, &training.train);
    gs_job silent = gs_job_begin(job->comm);
    gs_state *model = gs_state_create(scratch);
    gs_mapper mapper;
    if (gs_gbdt_stage.fit(&silent, &training, model) ||
        gs_gbdt_stage.open(scratch, model, table->columns, &mapper, &silent.error))
        return GS_FAIL(&job->error, "a check of the data failed: %s", silent.error.message);
    float *scores = GS_NEW(scratch, float, test.count);
    mapper.apply(mapper.self, &test, scores);
    judge_scores(job->comm, &test, scores, probe);
    return GS_OK;
}
