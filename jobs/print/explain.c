// What explain prints.
#include "jobs/print/print.h"
#include "src/page/escape.h"
#include "src/page/figure.h"

#include <inttypes.h>
#include <math.h>

static void print_texts(gs_pool *pool, const char *label, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts); i++)
        printf("  %-9s %s\n", label,
               gs_printable(pool, json_string_value(json_array_get(texts, i))));
}

static gs_figure amount_at(const json_t *object, const char *path) {
    const double value = gs_number_at(object, path);
    return isnan(value) ? (gs_figure){"none"} : gs_amount(value);
}

static void print_account(gs_pool *pool, const json_t *account, int64_t meters) {
    printf("%s: rank %" PRId64 " of %" PRId64 " by probability, at %s, %s\n",
           gs_text_at(pool, account, "meter_id"), gs_count_at(account, "rank"), meters,
           amount_at(account, "probability").text,
           gs_flag_at(account, "flagged") ? "flagged" : "not flagged");
    print_texts(pool, "reason", gs_at(account, "reasons"));
    print_texts(pool, "note", gs_at(account, "notes"));
    if (gs_at(account, "onset"))
        printf("  %-9s if it steals, about %s kWh (%s to %s) since %s\n", "unbilled",
               amount_at(account, "unbilled_kwh").text, amount_at(account, "unbilled_kwh_low").text,
               amount_at(account, "unbilled_kwh_high").text, gs_text_at(pool, account, "onset"));
    const json_t *records = gs_at(account, "records"), *factors = gs_at(account, "factors");
    for (size_t i = 0; i < json_array_size(records); i++)
        printf("  %-9s %s  %s\n", "record", gs_text_at(pool, json_array_get(records, i), "date"),
               gs_text_at(pool, json_array_get(records, i), "what"));
    if (json_array_size(factors))
        printf("  %8s %10s %10s  %s\n", "log-odds", "this meter", "typical",
               "what moved its score most");
    for (size_t i = 0; i < json_array_size(factors); i++) {
        const json_t *factor = json_array_get(factors, i);
        printf("  %+8.2f %10s %10s  %s\n", gs_number_at(factor, "log_odds"),
               amount_at(factor, "value").text, amount_at(factor, "typical").text,
               gs_text_at(pool, factor, "meaning"));
    }
    printf("\n");
}

void gs_print_explain(gs_call *call) {
    const json_t *accounts = gs_at(call->result, "explained");
    for (size_t i = 0; i < json_array_size(accounts); i++)
        print_account(call->pool, json_array_get(accounts, i), gs_count_at(call->result, "meters"));
    printf("%s\n", gs_text_at(call->pool, call->result, "caution"));
}
