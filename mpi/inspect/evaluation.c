#include "mpi/inspect/evaluation.h"

#include <inttypes.h>
#include <math.h>

enum { CURVE_POINTS = 400 };

gs_ranking_curve gs_ranking_curve_of(gs_pool *pool, gs_comm *comm, const gs_scored *meters,
                                     int64_t count) {
    GS_SCRATCH(scratch);
    const gs_roc_curve roc = gs_roc_build(scratch, comm, meters, count);
    gs_ranking_curve curve = {0};
    curve.points = gs_roc_sample(pool, comm, &roc, CURVE_POINTS, &curve.count);
    return curve;
}

static gs_evaluated select_labelled(gs_pool *pool, gs_comm *comm, const gs_scores *scores,
                                    bool trained_on) {
    gs_evaluated chosen = {GS_NEW(pool, gs_scored, scores->data.count),
                           GS_NEW(pool, int64_t, scores->data.count), .trained_on = trained_on};
    for (int64_t i = 0; i < scores->data.count; i++) {
        const gs_meter *meter = &scores->data.meters[i];
        const gs_verdict *verdict = &scores->verdicts[i];
        if (meter->label == GS_UNKNOWN || isnan(verdict->probability) ||
            (verdict->scored_by == GS_SEEN_BY_ALL) != trained_on)
            continue;
        chosen.row[chosen.count] = i;
        chosen.scored[chosen.count++] =
            (gs_scored){verdict->probability, meter->key, meter->group, meter->label == GS_THIEF,
                        .flagged = verdict->flagged};
    }
    chosen.total = gs_total(comm, chosen.count);
    return chosen;
}

gs_evaluated gs_choose_evaluated(gs_pool *pool, gs_comm *comm, const gs_scores *scores) {
    gs_evaluated unseen = select_labelled(pool, comm, scores, false);
    gs_evaluated seen = select_labelled(pool, comm, scores, true);
    bool dated = false;
    for (int64_t i = 0; i < scores->data.count; i++)
        dated |= scores->data.meters[i].row_kind == GS_INSPECTION_ROW;
    const char *rows = gs_any(comm, dated) ? "inspections" : "meters";
    unseen.basis = gs_format(
        pool, "On %" PRId64 " %s that their model did not see%s", unseen.total, rows,
        seen.total ? gs_format(pool, " (%" PRId64 " training %s left out)", seen.total, rows) : "");
    seen.basis =
        gs_format(pool, "On %" PRId64 " %s that the model was TRAINED ON, which flatters it",
                  seen.total, rows);
    return unseen.total ? unseen : seen;
}

gs_performance gs_measure_evaluated(gs_pool *pool, gs_comm *comm, const gs_evaluated *evaluated) {
    const gs_metrics metrics = gs_measure(comm, evaluated->scored, evaluated->count);
    return (gs_performance){evaluated->basis, metrics,
                            gs_ranking_curve_of(pool, comm, evaluated->scored, evaluated->count)};
}
