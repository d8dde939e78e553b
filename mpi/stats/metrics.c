#include "mpi/stats/metrics.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/base/order.h"

#include <math.h>

enum { LONGEST_LIST = 200 };

const gs_metric_name gs_metric_names[GS_METRICS] = {
    [GS_AUC] = {"auc", "AUC"},
    [GS_AVERAGE_PRECISION] = {"average_precision", "average precision"},
    [GS_ACCURACY] = {"accuracy", "accuracy"},
    [GS_PRECISION] = {"precision", "precision"},
    [GS_RECALL] = {"recall", "recall"},
    [GS_FPR] = {"fpr", "false positive rate"},
    [GS_F1] = {"f1", "F1"},
    [GS_PRECISION_AT_100] = {"precision_at_100", "precision@100"},
    [GS_MAP_AT_100] = {"map_at_100", "MAP@100"},
    [GS_MAP_AT_200] = {"map_at_200", "MAP@200"},
};

static double ratio(double part, int64_t whole) {
    return whole ? part / (double)whole : 0;
}

static int by_key(const void *left, const void *right) {
    return GS_ORDER(((const gs_scored *)left)->key, ((const gs_scored *)right)->key);
}

static void measure_top(gs_comm *comm, const gs_scored *meters, int64_t count, double *value) {
    GS_SCRATCH(scratch);
    gs_scored *own = gs_copy(scratch, meters, count, sizeof *meters);
    const gs_order most_suspect_first = {gs_highest_score_first, by_key};
    gs_sort_by(own, count, sizeof *own, most_suspect_first);
    int64_t listed, found = 0;
    gs_scored *top =
        gs_gather_all(scratch, comm, own, gs_min(count, LONGEST_LIST), sizeof *own, &listed);
    gs_sort_by(top, listed, sizeof *top, most_suspect_first);
    double precision_sum = 0;
    for (int64_t place = 1; place <= gs_min(listed, LONGEST_LIST); place++) {
        if (top[place - 1].thief)
            precision_sum += ratio((double)++found, place);
        if (place <= 100) {
            value[GS_PRECISION_AT_100] = ratio((double)found, place);
            value[GS_MAP_AT_100] = ratio(precision_sum, found);
        }
        value[GS_MAP_AT_200] = ratio(precision_sum, found);
    }
}

gs_metrics gs_metrics_of_counts(const int64_t *confusion) {
    const int64_t true_negatives = confusion[0], false_positives = confusion[1];
    const int64_t false_negatives = confusion[2], true_positives = confusion[3];
    return (gs_metrics){
        .value = {[GS_ACCURACY] =
                      ratio((double)(true_positives + true_negatives),
                            true_positives + true_negatives + false_negatives + false_positives),
                  [GS_PRECISION] = ratio((double)true_positives, true_positives + false_positives),
                  [GS_RECALL] = ratio((double)true_positives, true_positives + false_negatives),
                  [GS_FPR] = ratio((double)false_positives, false_positives + true_negatives),
                  [GS_F1] = ratio(2.0 * (double)true_positives,
                                  2 * true_positives + false_negatives + false_positives)},
        .confusion = {{true_negatives, false_positives}, {false_negatives, true_positives}}};
}

gs_metrics gs_measure(gs_comm *comm, const gs_scored *meters, int64_t count) {
    GS_SCRATCH(scratch);
    int64_t confusion[4] = {0};
    for (int64_t i = 0; i < count; i++)
        confusion[2 * meters[i].thief + meters[i].flagged]++;
    gs_sum_i64(comm, confusion, 4);
    gs_metrics metrics = gs_metrics_of_counts(confusion);
    const gs_roc_curve curve = gs_roc_build(scratch, comm, meters, count);
    metrics.value[GS_AUC] = gs_roc_auc(comm, &curve);
    metrics.value[GS_AVERAGE_PRECISION] = gs_roc_average_precision(comm, &curve);

    measure_top(comm, meters, count, metrics.value);
    return metrics;
}

gs_metrics gs_metrics_mean(const gs_metrics *parts, int count) {
    gs_metrics mean = {0};
    for (int metric = 0; metric < GS_METRICS; metric++) {
        double sum = 0;
        int defined = 0;
        for (int i = 0; i < count; i++) {
            defined += !isnan(parts[i].value[metric]);
            sum += isnan(parts[i].value[metric]) ? 0 : parts[i].value[metric];
        }
        mean.value[metric] = defined ? sum / defined : NAN;
    }
    for (int i = 0; i < count; i++)
        for (int cell = 0; cell < 4; cell++)
            mean.confusion[cell / 2][cell % 2] += parts[i].confusion[cell / 2][cell % 2];
    return mean;
}

double gs_metrics_spread(const gs_metrics *parts, int count, gs_metric metric) {
    const double mean = gs_metrics_mean(parts, count).value[metric];
    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += pow(parts[i].value[metric] - mean, 2);
    return count > 1 ? sqrt(squares / (count - 1)) : NAN;
}
