#include "mpi/model/split.h"

#include "mpi/model/row_weights.h"
#include "src/base/random.h"

#include <inttypes.h>
#include <math.h>

// With fewer of a class, setting some aside costs more than early stopping can gain.
enum { FEWEST_TO_VALIDATE = 10 };

gs_status gs_split_plan(gs_job *job, gs_pool *pool, const gs_options *options,
                        const gs_training_set *set, const gs_rows *rows, gs_split *split) {
    const bool folded = options->method.holdout == GS_UNSET;
    *split = (gs_split){
        set, *rows,
        gs_strata_shuffle(pool, job->comm, rows, gs_stream(options->common.seed, "split", 0)),
        folded ? (int)options->method.folds : 1, folded ? 0 : options->method.holdout};
    split->dealt = options->method.dealt_folds;
    split->rule = gs_fold_rule_choose(job->comm, rows, split->strata.thief, options->common.seed,
                                      split->models, split->holdout);
    const int64_t rarest = gs_strata_rarest(&split->strata);
    const int needed = folded ? split->models : split->holdout > 0 ? 2 : 1;
    if (rarest >= needed)
        return GS_OK;
    return GS_FAIL(&job->error, "%s: %" PRId64 " %s with enough readings are too few for %s; %s",
                   set->readings->name, rarest,
                   rarest == split->strata.groups[1] ? "thieves" : "honest meters",
                   folded ? gs_format(pool, "%d folds", needed) : "this split",
                   rarest ? "use fewer --folds, or --holdout 0" : "see --min-readings");
}

void gs_split_rows(gs_pool *pool, const gs_split *split, const gs_rows *rows, int number,
                   gs_rows *test, gs_rows *rest) {
    int64_t *index[] = {GS_NEW(pool, int64_t, rows->count), GS_NEW(pool, int64_t, rows->count)},
            counts[2] = {0};
    for (int64_t i = 0; i < rows->count; i++) {
        const bool tested = gs_fold_of(&split->rule, gs_row_group(rows, i)) == number;
        index[tested][counts[tested]++] = rows->index[i];
    }
    *test = (gs_rows){rows->table, index[1], counts[1]};
    *rest = (gs_rows){rows->table, index[0], counts[0]};
}

void gs_split_test_rows(gs_pool *pool, const gs_split *split, int number, gs_rows *test,
                        gs_rows *rest) {
    if (!split->dealt)
        gs_split_rows(pool, split, &split->rows, number, test, rest);
    else if (split->models > 1)
        gs_strata_fold(pool, &split->rows, &split->strata, number, split->models, test, rest);
    else
        gs_strata_cut(pool, &split->rows, &split->strata, split->holdout, test, rest);
}

gs_rows gs_without_left_out(gs_pool *pool, const gs_training_set *set, const gs_rows *rows) {
    int64_t *index = GS_NEW(pool, int64_t, rows->count), count = 0;
    for (int64_t i = 0; i < rows->count; i++)
        if (!set->data.meters[rows->index[i]].left_out)
            index[count++] = rows->index[i];
    return (gs_rows){rows->table, index, count};
}

static gs_rows repeat_thieves(gs_pool *pool, const gs_rows *rows, double repeats, uint64_t stream) {
    GS_SCRATCH(scratch);
    double *of_row = GS_NEW(scratch, double, rows->count);
    for (int64_t i = 0; i < rows->count; i++)
        of_row[i] = gs_is_thief(rows, i) ? repeats : 1;
    return gs_repeat_rows(pool, rows, of_row, stream);
}

static void take_validation(gs_job *job, gs_pool *pool, double share, uint64_t stream,
                            gs_fold *fold) {
    GS_SCRATCH(scratch);
    const gs_strata strata = gs_strata_shuffle(scratch, job->comm, &fold->train, stream);
    const bool enough = gs_strata_rarest(&strata) >= FEWEST_TO_VALIDATE;
    gs_strata_cut(pool, &fold->train, &strata, enough ? share : 0, &fold->validation, &fold->train);
}

gs_status gs_split_fold(gs_job *job, gs_pool *pool, const gs_setup *setup, const gs_split *split,
                        int number, gs_fold *fold) {
    GS_SCRATCH(scratch);
    const gs_method_options *method = &setup->options.method;
    const uint64_t seed = setup->options.common.seed;
    gs_rows rest, unused;
    gs_split_test_rows(pool, split, number, &fold->test, &rest);
    fold->train = gs_without_left_out(scratch, split->set, &rest);
    gs_split_rows(scratch, split, &split->set->practice, number, &unused, &rest);
    fold->practice = gs_without_left_out(pool, split->set, &rest);
    if (method->train_share < 1) {
        const gs_strata strata =
            gs_strata_shuffle(scratch, job->comm, &fold->train, gs_stream(seed, "train share", 0));
        gs_strata_cut(scratch, &fold->train, &strata, method->train_share, &fold->train, &unused);
    }
    // A lone model has no other folds to be calibrated on, so it needs validation meters too.
    const bool validates = setup->method.stops_early || split->models == 1;
    take_validation(job, pool, validates ? method->validation : 0,
                    gs_stream(seed, "validation", number), fold);
    int64_t classes[2];
    gs_count_classes(job->comm, &fold->train, classes);
    if (!classes[0] || !classes[1])
        return GS_FAIL(&job->error,
                       "%s: only one class is left to train on: the split and the cleaning leave "
                       "no %s",
                       split->set->readings->name, classes[0] ? "thieves" : "honest meters");
    fold->thief_repeats = fmax(1, method->oversample * (double)classes[0] / (double)classes[1]);
    fold->stopping = fold->validation;
    if (fold->thief_repeats > 1) {
        const uint64_t stream = gs_stream(seed, "oversample", number);
        fold->train = repeat_thieves(pool, &fold->train, fold->thief_repeats, stream);
        fold->stopping = repeat_thieves(pool, &fold->validation, fold->thief_repeats, stream);
    }
    return GS_OK;
}
