#include "mpi/study/backtest.h"

#include "mpi/input/labels.h"
#include "mpi/model/fit.h"
#include "mpi/model/scoring.h"
#include "mpi/model/sizing.h"
#include "src/base/numeric.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROUNDS = 240 };

typedef struct {
    gs_pool *pool;
    gs_scored *items;
    int64_t count, capacity;
} scored_list;

// A day past the end of a short month becomes the first of the next.
static int64_t round_start(int64_t start, int64_t months, int64_t days, int64_t round) {
    if (!months)
        return start + round * days * GS_DAY;
    const gs_columns calendar = {GS_STEP_MONTHS};
    const int64_t month = gs_step_at(&calendar, start), later = month + round * months;
    return gs_min(gs_step_time(&calendar, later) + start - gs_step_time(&calendar, month),
                  gs_step_time(&calendar, later + 1));
}

gs_status gs_backtest_plan(gs_job *job, gs_pool *pool, int64_t start, int64_t months, int64_t days,
                           gs_backtest *test) {
    GS_SCRATCH(scratch);
    const gs_options *options = &test->setup.options;
    gs_directory labels;
    GS_TRY(gs_labels_read(job, scratch, &options->input, &labels));
    const gs_label_row *rows = labels.records;
    int64_t last = INT64_MIN, held[MOST_ROUNDS] = {0};
    for (int64_t i = 0; i < labels.count; i++) {
        if (!rows[i].inspected)
            continue;
        last = gs_max(last, rows[i].time);
        int64_t round = -1;
        while (round < MOST_ROUNDS && round_start(start, months, days, round + 1) <= rows[i].time)
            round++;
        if (round >= 0 && round < MOST_ROUNDS)
            held[round]++;
    }
    last = gs_largest(job->comm, last);
    gs_sum_i64(job->comm, held, MOST_ROUNDS);
    if (last == INT64_MIN)
        return GS_FAIL(&job->error, "%s: it has no dates of inspections, and backtest needs them",
                       gs_label_table(&options->input));
    if (last < start)
        return GS_FAIL(&job->error, "%s: its last inspection is on %s, so none follows --start",
                       gs_label_table(&options->input), gs_format_time(last, false).text);
    if (last >= round_start(start, months, days, MOST_ROUNDS))
        return GS_FAIL_USAGE(&job->error,
                             "%s: up to its last inspection, on %s, there would be over %d rounds; "
                             "give a later --start or a longer --every",
                             gs_label_table(&options->input), gs_format_time(last, false).text,
                             MOST_ROUNDS);
    test->rounds = GS_NEW(pool, gs_backtest_round, MOST_ROUNDS);
    for (int64_t r = 0; r < MOST_ROUNDS; r++)
        if (held[r])
            test->rounds[test->round_count++] = (gs_backtest_round){
                round_start(start, months, days, r),
                gs_min(round_start(start, months, days, r + 1), (last / GS_DAY + 1) * GS_DAY)};
    return GS_OK;
}

static gs_options options_before(gs_pool *pool, const gs_options *options, int64_t midnight) {
    gs_options cut = *options;
    cut.input.to = gs_format(pool, "%s", gs_format_time(midnight - GS_DAY, false).text);
    return cut;
}

static gs_status train_before(gs_job *job, gs_pool *pool, const gs_input *input,
                              const gs_setup *whole, gs_backtest_round *round, gs_state *model) {
    gs_setup setup = *whole;
    setup.options = options_before(pool, &whole->options, round->first);
    gs_source readings;
    gs_training_set *set;
    gs_fit fit;
    GS_TRY(gs_input_open(job, pool, &setup.options, input, &readings));
    GS_TRY(gs_size_training(job, pool, &setup, &readings, NULL));
    GS_TRY(gs_training_set_load(job, pool, &setup, &readings, &set));
    round->learned_from = set->learned_from;
    return gs_fit_model(job, pool, &setup, set, model, &fit);
}

static gs_status score_round(gs_job *job, const gs_input *input, const gs_options *whole,
                             const gs_backtest_round *round, const gs_state *state,
                             scored_list *list) {
    GS_SCRATCH(scratch);
    const gs_options options = options_before(scratch, whole, round->end);
    gs_model *model;
    gs_scoring *scoring;
    gs_scores scores;
    GS_TRY(gs_model_open(job, scratch, &options, "the model", state, &model));
    GS_TRY(gs_scoring_open_input(job, scratch, model, input, GS_EVERY_LABEL, &scoring));
    const gs_source verdicts = gs_verdict_source(scratch, model, &scoring->rows);
    GS_TRY(gs_scores_gather(job, scratch, scoring, &verdicts, &scores));
    list->items = gs_reserve(list->pool, list->items, &list->capacity,
                             list->count + scores.data.count + 1, sizeof *list->items);
    for (int64_t i = 0; i < scores.data.count; i++) {
        const gs_meter *row = &scores.data.meters[i];
        const gs_verdict *verdict = &scores.verdicts[i];
        const int outcome = row->row_kind == GS_INSPECTION_ROW ? row->label : row->last_outcome;
        if (row->day && (int64_t)row->day * GS_DAY >= round->first && !isnan(verdict->probability))
            list->items[list->count++] =
                (gs_scored){verdict->probability, row->key, row->group, outcome == GS_THIEF,
                            .flagged = verdict->flagged};
    }
    return GS_OK;
}

static void measure(gs_comm *comm, const gs_scored *scored, int64_t count,
                    gs_backtest_round *round) {
    round->metrics = gs_measure(comm, scored, count);
    round->inspections = gs_total(comm, count);
    round->thieves = round->metrics.confusion[1][0] + round->metrics.confusion[1][1];
}

static gs_status run_round(gs_job *job, const gs_input *input, const gs_setup *setup,
                           gs_backtest_round *round, scored_list *list) {
    GS_SCRATCH(scratch);
    gs_state *model = gs_state_create(scratch);
    gs_pool *training = gs_pool_create(scratch);
    GS_TRY(train_before(job, training, input, setup, round, model));
    gs_pool_destroy(training);
    const int64_t first = list->count;
    GS_TRY(score_round(job, input, &setup->options, round, model, list));
    measure(job->comm, list->items + first, list->count - first, round);
    return GS_OK;
}

gs_status gs_backtest_run(gs_job *job, const gs_input *input, gs_backtest *test) {
    GS_SCRATCH(scratch);
    scored_list list = {scratch};
    for (gs_backtest_round *round = test->rounds; round < test->rounds + test->round_count;
         round++) {
        const char *name = gs_format(scratch, "%s, trained before %s", test->label,
                                     gs_format_time(round->first, false).text);
        gs_say(job, "%s", name);
        // Every round would repeat the notes on the input.
        GS_QUIET(job);
        const gs_status status = run_round(job, input, &test->setup, round, &list);
        GS_TRY(gs_error_within(&job->error, status, name));
    }
    test->overall =
        (gs_backtest_round){test->rounds[0].first, test->rounds[test->round_count - 1].end};
    measure(job->comm, list.items, list.count, &test->overall);
    return GS_OK;
}
