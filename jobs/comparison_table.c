#include "jobs/comparison_table.h"

#include "jobs/figures.h"
#include "jobs/result.h"
#include "src/base/numeric.h"

#include <inttypes.h>
#include <string.h>

// A contender's AUC less the best one's.
typedef struct {
    double value;
    gs_interval interval;
} shortfall;

static gs_interval interval_of(const gs_outcome *outcome, gs_metric metric) {
    return gs_bootstrap_interval(outcome->redraws, NULL, outcome->redraw_count, metric);
}

static shortfall behind_best(const gs_comparison_table *table, const gs_outcome *outcome) {
    const gs_outcome *best = &table->rows[0].outcome;
    for (int i = 1; i < table->count; i++)
        if (table->rows[i].outcome.metrics.value[GS_AUC] > best->metrics.value[GS_AUC])
            best = &table->rows[i].outcome;
    return (shortfall){
        outcome->metrics.value[GS_AUC] - best->metrics.value[GS_AUC],
        gs_bootstrap_interval(outcome->redraws, best->redraws, outcome->redraw_count, GS_AUC)};
}

void gs_comparison_print(const gs_job *job, const gs_comparison_table *table) {
    int width = (int)strlen("method");
    for (int i = 0; i < table->count; i++)
        width = (int)gs_max(width, (int64_t)strlen(table->rows[i].label));
    gs_print(job, "\n%s\n%-*s  %-19s  %-22s  %5s %5s %5s %6s %5s %5s %7s %8s %6s", table->title,
             width, "method", "AUC (95%)", "less the best (95%)", "AP", "acc.", "prec.", "recall",
             "FPR", "F1", "MAP@100", "seconds", "MB");
    for (const gs_contender *row = table->rows; row < table->rows + table->count; row++) {
        const gs_outcome *outcome = &row->outcome;
        const double *value = outcome->metrics.value;
        const gs_interval auc = interval_of(outcome, GS_AUC);
        const shortfall gap = behind_best(table, outcome);
        gs_print(job,
                 "%-*s  %.3f (%.3f %.3f)  %+.3f (%+.3f %+.3f)  %.3f %.3f %.3f %6.3f %.3f %.3f "
                 "%7.3f %8.1f %6.0f",
                 width, row->label, value[GS_AUC], auc.low, auc.high, gap.value, gap.interval.low,
                 gap.interval.high, value[GS_AVERAGE_PRECISION], value[GS_ACCURACY],
                 value[GS_PRECISION], value[GS_RECALL], value[GS_FPR], value[GS_F1],
                 value[GS_MAP_AT_100], outcome->seconds, (double)outcome->peak_bytes / 1e6);
    }
}

static void add_csv_header(gs_text *csv) {
    gs_text_add(csv, "method,table,train_share");
    for (int m = 0; m < GS_METRICS; m++) {
        const char *key = gs_metric_names[m].key;
        gs_text_add(csv, ",%s", key);
        if (m < GS_REDRAWN_METRICS)
            gs_text_add(csv, ",%s_low,%s_high", key, key);
    }
    gs_text_add(csv,
                ",auc_less_best,auc_less_best_low,auc_less_best_high,seconds,peak_rank_bytes\n");
}

void gs_comparison_add_csv(gs_text *csv, const gs_comparison_table *table) {
    if (!csv->size)
        add_csv_header(csv);
    for (const gs_contender *row = table->rows; row < table->rows + table->count; row++) {
        gs_text_add_cell(csv, row->label);
        gs_text_add(csv, ",");
        gs_text_add_cell(csv, table->title);
        gs_text_add(csv, ",%g", row->setup.options.method.train_share);
        for (int m = 0; m < GS_METRICS; m++) {
            gs_text_add(csv, ",%.6f", row->outcome.metrics.value[m]);
            if (m < GS_REDRAWN_METRICS) {
                const gs_interval interval = interval_of(&row->outcome, m);
                gs_text_add(csv, ",%.6f,%.6f", interval.low, interval.high);
            }
        }
        const shortfall gap = behind_best(table, &row->outcome);
        gs_text_add(csv, ",%.6f,%.6f,%.6f,%.3f,%" PRId64 "\n", gap.value, gap.interval.low,
                    gap.interval.high, row->outcome.seconds, row->outcome.peak_bytes);
    }
}

static json_t *interval_json(gs_interval interval) {
    return json_pack("[oo]", gs_json_number(interval.low), gs_json_number(interval.high));
}

void gs_comparison_add_json(json_t *array, const gs_comparison_table *table) {
    for (const gs_contender *row = table->rows; row < table->rows + table->count; row++) {
        const gs_outcome *outcome = &row->outcome;
        json_t *intervals = json_object();
        for (int m = 0; m < GS_REDRAWN_METRICS; m++)
            json_object_set_new(intervals, gs_metric_names[m].key,
                                interval_json(interval_of(outcome, m)));
        const shortfall gap = behind_best(table, outcome);
        json_array_append_new(
            array,
            json_pack("{s:s, s:s, s:f, s:o, s:o, s:{s:o, s:o}, s:f, s:I}", "method", row->label,
                      "table", table->title, "train_share", row->setup.options.method.train_share,
                      "metrics", gs_metrics_json(&outcome->metrics), "intervals", intervals,
                      "auc_less_best", "value", gs_json_number(gap.value), "interval",
                      interval_json(gap.interval), "seconds", outcome->seconds, "peak_rank_bytes",
                      (json_int_t)outcome->peak_bytes));
    }
}
