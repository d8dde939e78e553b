#include "jobs/figures.h"

#include "jobs/result.h"

#include <inttypes.h>
#include <math.h>

enum { ATTACKS = 6 };

json_t *gs_metrics_json(const gs_metrics *metrics) {
    json_t *object = json_object();
    for (int m = 0; m < GS_METRICS; m++)
        json_object_set_new(object, gs_metric_names[m].key, gs_json_number(metrics->value[m]));
    return object;
}

static void report_confusion(gs_call *call, const gs_metrics *metrics) {
    const int64_t *honest = metrics->confusion[0], *thieves = metrics->confusion[1];
    gs_print(call->job, "\n  %-20s %9s %12s", "", "flagged", "not flagged");
    gs_print(call->job, "  %-20s %9" PRId64 " %12" PRId64, "thieves", thieves[1], thieves[0]);
    gs_print(call->job, "  %-20s %9" PRId64 " %12" PRId64, "honest", honest[1], honest[0]);
    json_object_set_new(call->result, "confusion",
                        json_pack("{sIsIsIsI}", "true_positives", (json_int_t)thieves[1],
                                  "false_negatives", (json_int_t)thieves[0], "false_positives",
                                  (json_int_t)honest[1], "true_negatives", (json_int_t)honest[0]));
}

void gs_report_metrics(gs_call *call, const gs_metrics *parts, int count) {
    const gs_metrics mean = gs_metrics_mean(parts, count);
    for (int m = 0; m < GS_METRICS; m++) {
        const double spread = gs_metrics_spread(parts, count, m);
        gs_print(call->job, "  %-20s %9s%s", gs_metric_names[m].title,
                 isnan(mean.value[m]) ? "undefined" : gs_format(call->pool, "%.4f", mean.value[m]),
                 isnan(spread) ? "" : gs_format(call->pool, " +/- %.4f", spread));
    }
    json_object_set_new(call->result, "metrics", gs_metrics_json(&mean));
    report_confusion(call, &mean);
    if (count == 1)
        return;
    json_t *folds = json_array();
    for (int k = 0; k < count; k++)
        json_array_append_new(folds, gs_metrics_json(&parts[k]));
    json_object_set_new(call->result, "folds", folds);
}

static double attack_auc(gs_comm *comm, int attack, const gs_scored *scored, const int64_t *row,
                         int64_t count, const gs_meter *meters) {
    GS_SCRATCH(scratch);
    gs_scored *chosen = GS_NEW(scratch, gs_scored, count);
    int64_t taken = 0;
    for (int64_t i = 0; i < count; i++)
        if (!scored[i].thief || meters[row[i]].attack == attack)
            chosen[taken++] = scored[i];
    const gs_roc_curve ladder = gs_roc_build(scratch, comm, chosen, taken);
    return gs_roc_auc(comm, &ladder);
}

void gs_report_attacks(gs_call *call, const gs_scored *scored, const int64_t *row, int64_t count,
                       const gs_meter *meters) {
    bool injected = false;
    for (int64_t i = 0; i < count; i++)
        injected |= meters[row[i]].attack != 0;
    if (!gs_any(call->job->comm, injected))
        return;
    json_t *by_attack = json_object();
    gs_print(call->job, "%s", "");
    for (int attack = 1; attack <= ATTACKS; attack++) {
        const double auc = attack_auc(call->job->comm, attack, scored, row, count, meters);
        if (isnan(auc))
            continue;
        gs_print(call->job, "  AUC on attack %-6d %9.4f", attack, auc);
        json_object_set_new(by_attack, gs_format(call->pool, "%d", attack), json_real(auc));
    }
    json_object_set_new(call->result, "auc_by_attack", by_attack);
}

void gs_report_census(gs_call *call, const gs_census *census, const gs_columns *calendar) {
    gs_say(call->job,
           "%" PRId64 " meters, %s, %.1f%% missing; %" PRId64 " thieves, %" PRId64 " unlabelled",
           census->meters, gs_columns_describe(call->pool, calendar),
           100.0 * (double)census->missing / (double)census->meters / (double)calendar->steps,
           census->thieves, census->unlabelled);
    gs_result_census(call, census, calendar);
    json_object_set_new(call->result, "data_checksum",
                        json_string(gs_format_checksum(census->checksum).text));
}
