// What compare, tune and backtest print.
#include "jobs/print/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static double end_of(const json_t *row, const char *interval, size_t end) {
    return json_number_value(json_array_get(gs_at(row, interval), end));
}

static void print_contender(gs_pool *pool, const json_t *row, int width) {
    double value[GS_METRICS];
    for (int m = 0; m < GS_METRICS; m++)
        value[m] = gs_number_at(gs_at(row, "metrics"), gs_metric_names[m].key);
    printf("%-*s  %.3f (%.3f %.3f)  %+.3f (%+.3f %+.3f)", width, gs_text_at(pool, row, "method"),
           value[GS_AUC], end_of(row, "intervals.auc", 0), end_of(row, "intervals.auc", 1),
           gs_number_at(row, "auc_less_best.value"), end_of(row, "auc_less_best.interval", 0),
           end_of(row, "auc_less_best.interval", 1));
    printf("  %.3f %.3f %.3f %6.3f %.3f %.3f %7.3f %8.1f %6.0f\n", value[GS_AVERAGE_PRECISION],
           value[GS_ACCURACY], value[GS_PRECISION], value[GS_RECALL], value[GS_FPR], value[GS_F1],
           value[GS_MAP_AT_100], gs_number_at(row, "seconds"),
           gs_number_at(row, "peak_rank_bytes") / 1e6);
}

void gs_print_compare(gs_call *call) {
    const json_t *rows = gs_at(call->result, "methods");
    const int width = gs_widest_at(rows, "method", 0);
    const char *table = "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *title = gs_text_at(call->pool, row, "table");
        if (strcmp(title, table) != 0)
            printf("\n%s\n%-*s  %-19s  %-22s  %5s %5s %5s %6s %5s %5s %7s %8s %6s\n", title, width,
                   "method", "AUC (95%)", "less the best (95%)", "AP", "acc.", "prec.", "recall",
                   "FPR", "F1", "MAP@100", "seconds", "MB");
        table = title;
        print_contender(call->pool, row, width);
    }
}

static void print_candidates(gs_pool *pool, const json_t *result) {
    const char *metric = gs_text_at(pool, result, "metric");
    for (int m = 0; m < GS_METRICS; m++)
        if (!strcmp(gs_metric_names[m].key, metric))
            printf("%-17s %8s  %s\n", gs_metric_names[m].title, "seconds", "candidate");
    const json_t *rows = gs_at(result, "candidates");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%.4f +/- %.4f %8.1f  %s\n", gs_number_at(gs_at(row, "metrics"), metric),
               gs_number_at(gs_at(row, "deviations"), metric), gs_number_at(row, "seconds"),
               gs_text_at(pool, row, "settings"));
    }
}

static void print_curve(const json_t *curve) {
    if (json_array_size(curve))
        printf("\nIts learning curve:\n%7s %14s %16s\n", "round", "training loss",
               "validation loss");
    for (size_t p = 1; p < json_array_size(curve); p += 2) {
        const json_t *point = json_array_get(curve, p);
        printf("%7.0f %14.4f %16.4f\n", gs_number_at(point, "round"),
               gs_number_at(point, "training_loss"), gs_number_at(point, "validation_loss"));
    }
}

void gs_print_tune(gs_call *call) {
    const json_t *result = call->result;
    print_candidates(call->pool, result);
    printf("\nBest: %s\n", gs_text_at(call->pool, result, "best.settings"));
    print_curve(gs_at(result, "best.curve"));
    if (gs_at(result, "metrics")) {
        printf("\nOn the %g%% of the meters that played no part in the choice:\n",
               100 * gs_number_at(result, "holdout"));
        gs_print_performance(result);
    }
    if (call->new_model)
        gs_print_new_model(call);
}

static void print_round(gs_pool *pool, const json_t *round, const char *remark) {
    printf("%s  %s %12" PRId64 " %8" PRId64, gs_text_at(pool, round, "from"),
           gs_text_at(pool, round, "to"), gs_count_at(round, "inspections"),
           gs_count_at(round, "thieves"));
    if (isnan(gs_number_at(round, "metrics.auc")))
        printf(" %8s %18s  %s\n", "-", "-", remark);
    else
        printf(" %8.4f %18.4f  %s\n", gs_number_at(round, "metrics.auc"),
               gs_number_at(round, "metrics.average_precision"), remark);
}

void gs_print_backtest(gs_call *call) {
    const json_t *methods = gs_at(call->result, "methods");
    for (size_t m = 0; m < json_array_size(methods); m++) {
        const json_t *method = json_array_get(methods, m), *rounds = gs_at(method, "rounds");
        printf("%s:\n%-10s  %-10s %12s %8s %8s %18s  %s\n",
               gs_text_at(call->pool, method, "method"), "from", "to", "inspections", "thieves",
               "AUC", "average precision", "learned from");
        for (size_t r = 0; r < json_array_size(rounds); r++)
            print_round(call->pool, json_array_get(rounds, r),
                        gs_text_at(call->pool, json_array_get(rounds, r), "learned_from"));
        print_round(call->pool, method, "(all rounds)\n");
    }
    printf("%s\n", gs_text_at(call->pool, call->result, "caution"));
}
