// What balance prints.
#include "jobs/print/print.h"
#include "src/page/figure.h"

#include <inttypes.h>
#include <math.h>

static gs_figure amount_at(const json_t *object, const char *path) {
    const double value = gs_number_at(object, path);
    return isnan(value) ? (gs_figure){"-"} : gs_amount(round(value) + 0.0);
}

static void print_areas(gs_pool *pool, const json_t *rows) {
    const int width = gs_widest_at(rows, "area", (int)sizeof "area" - 1);
    printf("\nrank  %-*s    loss  unexplained kWh  finding\n", width, "area");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const double rate = gs_number_at(row, "loss_rate");
        printf("%4zu  %-*s  %6s  %15s  %s\n", i + 1, width, gs_text_at(pool, row, "area"),
               isnan(rate) ? "-" : gs_format(pool, "%.1f%%", 100 * rate),
               amount_at(row, "unexplained_kwh").text, gs_text_at(pool, row, "finding"));
    }
}

static void print_suspects(gs_pool *pool, const json_t *result) {
    const json_t *rows = gs_at(result, "first_suspects");
    if (!json_array_size(rows))
        return;
    const int width = gs_widest_at(rows, "meter_id", (int)sizeof "meter" - 1);
    const int area_width = gs_widest_at(rows, "area", (int)sizeof "area" - 1);
    printf("\nprobability  %-*s  %-*s  main reason\n", width, "meter", area_width, "area");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        printf("%-11.3f  %-*s  %-*s  %s\n", gs_number_at(row, "probability"), width,
               gs_text_at(pool, row, "meter_id"), area_width, gs_text_at(pool, row, "area"),
               gs_text_at(pool, row, "reason"));
    }
    printf("\n%s\n", gs_text_at(pool, result, "caution"));
}

void gs_print_balance(gs_call *call) {
    const json_t *result = call->result;
    printf("%" PRId64 " meters in %" PRId64 " areas, %s\n", gs_count_at(result, "meters"),
           gs_count_at(result, "areas"), gs_text_at(call->pool, result, "period"));
    if (!isnan(gs_number_at(result, "loss_rate")))
        printf("Of %s kWh supplied, %.1f%% was lost: %s kWh technical, and %s kWh unexplained.\n",
               amount_at(result, "supplied_kwh").text, 100 * gs_number_at(result, "loss_rate"),
               amount_at(result, "technical_kwh").text, amount_at(result, "unexplained_kwh").text);
    printf("%" PRId64 " meter(s) are flagged, and seem to hide %s kWh. %" PRId64
           " seem filed under the wrong transformer.\n",
           gs_count_at(result, "flagged"), amount_at(result, "flagged_kwh").text,
           gs_count_at(result, "misfiled"));
    print_areas(call->pool, gs_at(result, "first_areas"));
    print_suspects(call->pool, result);
}
