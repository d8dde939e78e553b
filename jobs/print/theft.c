// What train, score and evaluate print.
#include "jobs/print/print.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"
#include "src/page/figure.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const USUAL_CLASSES[] = {[GS_HONEST] = "honest", [GS_THIEF] = "thieves"};
static const char *const INJECTED_CLASSES[] = {
    [GS_HONEST] = "untouched copies", [GS_THIEF] = "injected copies"};

static void print_performance(const json_t *result, const char *const *classes) {
    for (const gs_metric_name *name = gs_metric_names; name < gs_metric_names + GS_METRICS;
         name++) {
        const double mean = gs_number_at(gs_at(result, "metrics"), name->key);
        const double deviation = gs_number_at(gs_at(result, "deviations"), name->key);
        printf("  %-20s ", name->title);
        if (isnan(mean))
            printf("undefined");
        else
            printf("%9.4f", mean);
        if (!isnan(deviation))
            printf(" +/- %.4f", deviation);
        printf("\n");
    }
    const json_t *counts = gs_at(result, "confusion");
    printf("\n  %-20s %9s %12s\n", "", "flagged", "not flagged");
    printf("  %-20s %9" PRId64 " %12" PRId64 "\n", classes[GS_THIEF],
           gs_count_at(counts, "true_positives"), gs_count_at(counts, "false_negatives"));
    printf("  %-20s %9" PRId64 " %12" PRId64 "\n", classes[GS_HONEST],
           gs_count_at(counts, "false_positives"), gs_count_at(counts, "true_negatives"));
    json_t *by_attack = gs_at(result, "auc_by_attack");
    printf("%s", by_attack ? "\n" : "");
    const char *attack;
    const json_t *auc;
    json_object_foreach (by_attack, attack, auc)
        printf("  AUC on attack %-6s %9.4f\n", attack, json_number_value(auc));
}

void gs_print_performance(const json_t *result) {
    print_performance(result, USUAL_CLASSES);
}

// Returns false unless the result is that of a dry run.
static bool print_size_estimate(gs_pool *pool, const json_t *result) {
    if (!gs_at(result, "estimated_rank_bytes"))
        return false;
    const int64_t ranks = gs_count_at(result, "ranks"), nodes = gs_count_at(result, "nodes_needed");
    printf("input            %s%" PRId64 " meters, %s\n",
           gs_flag_at(result, "meters_are_guessed") ? "about " : "", gs_count_at(result, "meters"),
           gs_text_at(pool, result, "period"));
    printf("memory per rank  about %s, on %" PRId64 " rank%s\n",
           gs_bytes_text(pool, gs_number_at(result, "estimated_rank_bytes")), ranks,
           ranks > 1 ? "s" : "");
    printf("allowed          %s, by %s\n",
           gs_bytes_text(pool, gs_number_at(result, "allowed_rank_bytes")),
           gs_text_at(pool, result, "allowed_by"));
    if (nodes)
        printf("nodes needed     %" PRId64 " like this one\n", nodes);
    if (gs_at(result, "shortage"))
        printf("%s\n", gs_text_at(pool, result, "shortage"));
    return true;
}

static void print_head(gs_pool *pool, const json_t *rows, bool has_tariff) {
    if (!json_array_size(rows))
        return;
    const int width = gs_widest_at(rows, "meter_id", (int)sizeof "meter" - 1);
    // With a tariff, the list is in the order of recovery.
    const bool has_recovery = !isnan(gs_number_at(json_array_get(rows, 0), "expected_recovery"));
    printf("rank  probability  %s%-*s  main reason\n", has_recovery ? "  recovery  " : "", width,
           "meter");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const double recovery = gs_number_at(row, "expected_recovery");
        printf("%4zu  %-11.3f  ", i + 1, gs_number_at(row, "probability"));
        if (has_recovery)
            printf("%10s  ", isnan(recovery) ? "-" : gs_amount(round(recovery) + 0.0).text);
        printf("%-*s  %s\n", width, gs_text_at(pool, row, "meter_id"),
               gs_text_at(pool, row, "reason"));
    }
    if (has_tariff && !has_recovery)
        printf("The meters are in the order of what a visit may be worth.\n");
    if (!gs_flag_at(json_array_get(rows, 0), "reason_from_model"))
        printf("Where the model gives no reason, the reasons come from the readings alone.\n");
}

static void end_with_recovery(double recovery) {
    if (!isnan(recovery))
        printf(", and a net recovery of %s", gs_amount(recovery).text);
    printf(".\n");
}

static void print_groups(gs_pool *pool, const json_t *rows) {
    static const char *const shares[] = {"share_of_customers", "share_of_visits",
                                         "share_of_thieves_found"};
    const int width = gs_widest_at(rows, "group", (int)sizeof "group" - 1);
    printf("\n%-*s %14s %14s %14s\n", width, "group", "customers", "visits", "thieves found");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        printf("%-*s", width, gs_text_at(pool, json_array_get(rows, i), "group"));
        for (int c = 0; c < GS_COUNT(shares); c++) {
            const double share = gs_number_at(json_array_get(rows, i), shares[c]);
            printf(" %14s", isnan(share) ? "" : gs_percent(share).text);
        }
        printf("\n");
    }
}

static void print_list(gs_call *call) {
    gs_pool *pool = call->pool;
    const json_t *list = gs_at(call->result, "inspection");
    print_head(pool, gs_at(list, "first"), gs_call_option(call, "tariff"));
    if (gs_at(list, "groups"))
        print_groups(pool, gs_at(list, "groups"));
    printf("\n%s\n", gs_text_at(pool, list, "caution"));
    if (!isnan(gs_number_at(list, "visits"))) {
        printf("The plan has %" PRId64 " visits", gs_count_at(list, "visits"));
        if (gs_count_at(list, "random_visits"))
            printf(", %" PRId64 " of them drawn by lot", gs_count_at(list, "random_visits"));
        end_with_recovery(gs_number_at(list, "planned_recovery"));
    }
    if (gs_count_at(list, "suspects") && !isnan(gs_number_at(list, "expected_thieves"))) {
        printf("Of the first %" PRId64 " suspects, expect %.0f to be thieves",
               gs_count_at(list, "suspects"), gs_number_at(list, "expected_thieves"));
        end_with_recovery(gs_number_at(list, "expected_recovery"));
    }
}

static bool learned_from(gs_pool *pool, const json_t *result, gs_learned_from source) {
    return !strcmp(gs_text_at(pool, result, "learned_from"), gs_learned_from_name(source));
}

static const char *measured_on(gs_pool *pool, const json_t *result) {
    if (learned_from(pool, result, GS_FROM_PRACTICE))
        return "meters with injected theft";
    if (learned_from(pool, result, GS_FROM_THIEVES))
        return "thieves and uninspected meters";
    return learned_from(pool, result, GS_FROM_INSPECTIONS) ? "inspections" : "meters";
}

void gs_print_train(gs_call *call) {
    const json_t *result = call->result;
    const gs_method_options *method = &call->options.method;
    if (print_size_estimate(call->pool, result))
        return;
    if (!gs_at(result, "metrics"))
        printf("%s: no meters were held out, so there are no figures\n", method->name);
    else if (gs_at(result, "folds"))
        printf("%s, measured on held-out %s (+/- is the spread over %" PRId64 " folds):\n",
               method->name, measured_on(call->pool, result), method->folds);
    else
        printf("%s, measured on the held-out %g%% of the %s:\n", method->name,
               100 * method->holdout, measured_on(call->pool, result));
    if (gs_at(result, "metrics"))
        print_performance(result, learned_from(call->pool, result, GS_FROM_PRACTICE)
                                      ? INJECTED_CLASSES
                                      : USUAL_CLASSES);
    gs_print_new_model(call);
    if (gs_at(result, "inspection"))
        print_list(call);
}

void gs_print_score(gs_call *call) {
    if (!print_size_estimate(call->pool, call->result))
        print_list(call);
}

void gs_print_evaluate(gs_call *call) {
    printf("%s:\n", gs_text_at(call->pool, call->result, "basis"));
    gs_print_performance(call->result);
}
