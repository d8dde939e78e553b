#include "mpi/model/fold_rule.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/simd.h"

#include <math.h>

// Chance alone spreads a larger class evenly enough. The stream that is found says 12 bits at most
// about all the meters together.
enum { SMALL_CLASS = 4000, MOST_TRIES = 4096, MOST_PARTS = 100 };
static const char SKETCH[] = "population_sketch";

int gs_fold_of(const gs_fold_rule *rule, uint64_t group) {
    const uint64_t draw = gs_draw(rule->stream, group);
    if (rule->models > 1)
        return (int)gs_below(draw, rule->models);
    return gs_uniform(draw) < rule->holdout ? 0 : GS_SEEN_BY_ALL;
}

typedef struct {
    uint64_t *groups;
    int64_t count, total;
} group_list;

static group_list list_class(gs_pool *pool, gs_comm *comm, const gs_rows *rows, const bool *thief,
                             bool wanted) {
    group_list list = {GS_NEW(pool, uint64_t, rows->count)};
    for (int64_t i = 0; i < rows->count; i++)
        if (thief[i] == wanted && (!i || gs_row_group(rows, i) != gs_row_group(rows, i - 1)))
            list.groups[list.count++] = gs_row_group(rows, i);
    list.total = gs_total(comm, list.count);
    return list.total > SMALL_CLASS ? (group_list){0} : list;
}

// The worst miss of any part, in units of what is allowed. An empty part counts far more.
static double imbalance(gs_comm *comm, const gs_fold_rule *rule, const group_list classes[2]) {
    const int parts = (int)gs_max(rule->models, 2);
    int64_t counts[2 * MOST_PARTS] = {0};
    for (int c = 0; c < 2; c++)
        for (int64_t i = 0; i < classes[c].count; i++)
            counts[c * parts + gs_min(gs_fold_of(rule, classes[c].groups[i]), parts - 1)]++;
    gs_sum_i64(comm, counts, 2 * parts);
    double worst = 0;
    for (int at = 0; at < 2 * parts; at++) {
        const double share = rule->models > 1 ? 1.0 / parts
                             : at % parts     ? 1 - rule->holdout
                                              : rule->holdout;
        const double fair = share * (double)classes[at >= parts].total;
        worst = fmax(worst, fabs((double)counts[at] - fair) / (1 + 0.6 * sqrt(fair))) +
                (fair > 0 && !counts[at] ? 100 : 0);
    }
    return worst;
}

gs_fold_rule gs_fold_rule_choose(gs_comm *comm, const gs_rows *rows, const bool *thief,
                                 uint64_t seed, int models, double holdout) {
    GS_SCRATCH(scratch);
    const group_list classes[] = {list_class(scratch, comm, rows, thief, false),
                                  list_class(scratch, comm, rows, thief, true)};
    gs_fold_rule best = {0};
    double least = INFINITY;
    for (int attempt = 0; attempt < MOST_TRIES && least >= 1; attempt++) {
        const gs_fold_rule rule = {gs_stream(seed, models > 1 ? "folds" : "holdout", attempt),
                                   models, holdout};
        const double found = imbalance(comm, &rule, classes);
        if (found < least)
            best = rule, least = found;
    }
    return best;
}

void gs_fold_rule_save(const gs_fold_rule *rule, gs_state *group) {
    gs_state_put(group, "stream", GS_U64, 1, 1, &rule->stream);
    gs_state_put_real(group, "holdout", rule->holdout);
}

gs_status gs_fold_rule_load(const gs_state *group, int models, gs_fold_rule *rule,
                            gs_error *error) {
    const gs_state *stream;
    GS_TRY(gs_state_get(group, "stream", GS_U64, 1, 1, &stream, error));
    *rule = (gs_fold_rule){*(const uint64_t *)stream->data, models};
    return gs_state_get_real(group, "holdout", &rule->holdout, error);
}

GS_VECTORISED void gs_sketch_add(gs_sketch *sketch, uint64_t group) {
    const uint64_t signs = gs_draw(0, group);
    for (uint64_t s = 0; s < GS_SKETCH_SUMS; s++)
        sketch->sums[s] += 2 * (int64_t)(signs >> s & 1) - 1;
    sketch->meters++;
}

void gs_sketch_save(gs_comm *comm, gs_sketch *sketch, gs_state *model) {
    gs_sum_i64(comm, sketch->sums, GS_SKETCH_SUMS);
    // Fewer meters get fewer sums, since each sum says more about each of them.
    const int64_t sums = gs_clamp(gs_total(comm, sketch->meters) / 20, 16, GS_SKETCH_SUMS);
    gs_state_put(model, SKETCH, GS_I64, sums, 1, sketch->sums);
}

// The sums of unrelated sets are uncorrelated, with a standard error of 1 / sqrt(their number).
bool gs_sketch_matches(gs_comm *comm, gs_sketch *sketch, const gs_state *model) {
    gs_sum_i64(comm, sketch->sums, GS_SKETCH_SUMS);
    const gs_state *saved;
    gs_error absent;
    if (gs_state_get(model, SKETCH, GS_I64, GS_ANY, 1, &saved, &absent) != GS_OK)
        return false;
    const int64_t count = gs_min(saved->rows, GS_SKETCH_SUMS), *then = saved->data;
    double product = 0, squares[2] = {0};
    for (int64_t s = 0; s < count; s++) {
        product += (double)then[s] * (double)sketch->sums[s];
        squares[0] += (double)then[s] * (double)then[s];
        squares[1] += (double)sketch->sums[s] * (double)sketch->sums[s];
    }
    return product > 3 * sqrt(squares[0] * squares[1] / (double)count);
}
