#include "mpi/stats/ranking.h"

#include "mpi/comm/exchange.h"
#include "mpi/stats/sort.h"
#include "src/base/numeric.h"

#include <math.h>

uint64_t gs_highest_score_first(const void *scored) {
    return gs_falling_key(*(const double *)scored);
}

static int64_t merge_ties(gs_roc_point *points, int64_t count) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        if (kept && points[kept - 1].score == points[i].score) {
            points[kept - 1].thieves += points[i].thieves;
            points[kept - 1].honest += points[i].honest;
        } else {
            points[kept++] = points[i];
        }
    }
    return kept;
}

// Turns each point's own counts into running totals.
static void accumulate(gs_comm *comm, gs_roc_curve *curve) {
    int64_t own[2] = {0};
    for (int64_t i = 0; i < curve->count; i++) {
        own[0] += curve->points[i].thieves;
        own[1] += curve->points[i].honest;
    }
    int64_t before[] = {own[0], own[1]};
    gs_sum_before(comm, before, 2);
    gs_sum_i64(comm, own, 2);
    curve->above = (gs_roc_point){INFINITY, before[0], before[1]};
    curve->thieves = own[0];
    curve->honest = own[1];
    for (int64_t i = 0; i < curve->count; i++) {
        curve->points[i].thieves = before[0] += curve->points[i].thieves;
        curve->points[i].honest = before[1] += curve->points[i].honest;
    }
}

gs_roc_curve gs_roc_build(gs_pool *pool, gs_comm *comm, const gs_scored *meters, int64_t count) {
    GS_SCRATCH(scratch);
    gs_roc_point *own = GS_NEW(scratch, gs_roc_point, count);
    for (int64_t i = 0; i < count; i++)
        own[i] = (gs_roc_point){meters[i].score, meters[i].thief, !meters[i].thief};
    // Ties meet on one rank, so merge them first: a constant score must not gather every meter.
    const gs_order order = {gs_highest_score_first};
    gs_sort_by(own, count, sizeof *own, order);
    gs_roc_curve curve = {0};
    curve.points =
        gs_sort(pool, comm, own, merge_ties(own, count), sizeof *own, order, &curve.count);
    curve.count = merge_ties(curve.points, curve.count);
    accumulate(comm, &curve);
    return curve;
}

static const gs_roc_point *point_above(const gs_roc_curve *curve, int64_t i) {
    return i ? &curve->points[i - 1] : &curve->above;
}

static int64_t meters_from_top(const gs_roc_point *point) {
    return point->thieves + point->honest;
}

// Counts the pairs of a thief above an honest meter, in halves so that ties stay whole numbers.
double gs_roc_auc(gs_comm *comm, const gs_roc_curve *curve) {
    int64_t half_pairs = 0;
    for (int64_t i = 0; i < curve->count; i++) {
        const gs_roc_point *point = &curve->points[i], *above = point_above(curve, i);
        half_pairs += (point->honest - above->honest) * (point->thieves + above->thieves);
    }
    const double all = 2.0 * (double)curve->thieves * (double)curve->honest;
    half_pairs = gs_total(comm, half_pairs);
    return all > 0 ? (double)half_pairs / all : NAN;
}

double gs_roc_average_precision(gs_comm *comm, const gs_roc_curve *curve) {
    gs_exact sum = {0};
    for (int64_t i = 0; i < curve->count; i++) {
        const gs_roc_point *point = &curve->points[i];
        const double precision = (double)point->thieves / (double)meters_from_top(point);
        gs_exact_add(&sum, precision * (double)(point->thieves - point_above(curve, i)->thieves));
    }
    gs_sum_exact(comm, &sum, 1);
    return curve->thieves ? gs_exact_value(&sum) / (double)curve->thieves : NAN;
}

static double last_score_to_flag(gs_comm *comm, const gs_roc_curve *curve) {
    double own_best = -1, threshold = -INFINITY;
    for (const gs_roc_point *point = curve->points; point < curve->points + curve->count; point++) {
        const double f1 =
            2.0 * (double)point->thieves / (double)(meters_from_top(point) + curve->thieves);
        if (f1 > own_best) {
            own_best = f1;
            threshold = point->score;
        }
    }
    double best = own_best;
    gs_max_f64(comm, &best, 1);
    threshold = own_best == best ? threshold : -INFINITY;
    gs_max_f64(comm, &threshold, 1);
    return threshold;
}

double gs_roc_cut(gs_comm *comm, const gs_roc_curve *curve) {
    const double last = last_score_to_flag(comm, curve);
    double next = -INFINITY;
    for (int64_t i = 0; i < curve->count; i++)
        if (curve->points[i].score < last)
            next = fmax(next, curve->points[i].score);
    gs_max_f64(comm, &next, 1);
    return isinf(next) ? last : (last + next) / 2;
}

gs_roc_point *gs_roc_sample(gs_pool *pool, gs_comm *comm, const gs_roc_curve *curve, int64_t points,
                            int64_t *count) {
    GS_SCRATCH(scratch);
    const double total = (double)(curve->thieves + curve->honest);
    gs_roc_point *own = GS_NEW(scratch, gs_roc_point, points + 1);
    int64_t taken = 0;
    for (int64_t i = 0; i < curve->count; i++) {
        const double from = (double)meters_from_top(point_above(curve, i)) / total;
        const double to = (double)meters_from_top(&curve->points[i]) / total;
        if (floor(sqrt(to) * (double)points) > floor(sqrt(from) * (double)points))
            own[taken++] = curve->points[i];
    }
    return gs_gather_all(pool, comm, own, taken, sizeof *own, count);
}

double gs_auc(gs_comm *comm, const float *scores, const float *targets, int64_t count) {
    GS_SCRATCH(scratch);
    gs_scored *meters = GS_NEW(scratch, gs_scored, count);
    for (int64_t i = 0; i < count; i++)
        meters[i] = (gs_scored){.score = scores[i], .thief = targets[i] > 0.5f};
    const gs_roc_curve curve = gs_roc_build(scratch, comm, meters, count);
    return gs_roc_auc(comm, &curve);
}

double gs_chance_error(int64_t thieves, int64_t honest) {
    return sqrt((1 / (double)thieves + 1 / (double)honest) / 12);
}
