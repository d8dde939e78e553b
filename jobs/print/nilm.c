// What the commands of load disaggregation print.
#include "jobs/print/print.h"
#include "mpi/nilm/figures.h"
#include "src/page/figure.h"

#include <math.h>

enum { NAME_WIDTH = 12, CELL_WIDTH = 10 };

// A dash where it is not defined.
static void print_figure(const json_t *metrics, gs_nilm_figure figure, int width) {
    const double value = gs_number_at(metrics, gs_nilm_figure_names[figure].key);
    if (isnan(value))
        printf("%*s", width, "-");
    else
        printf("%*.*f", width, gs_nilm_figure_names[figure].decimals, value);
}

static void print_titles(int width) {
    printf("%*s", width, "");
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        printf("%*s", CELL_WIDTH, gs_nilm_figure_names[i].title);
}

static void print_row(const char *name, int width, const json_t *metrics) {
    printf("\n%-*s", width, name);
    for (int i = 0; i < GS_NILM_FIGURES; i++)
        print_figure(metrics, i, CELL_WIDTH);
}

// A row for each appliance, with the MAE of always estimating zero at its end.
static void print_appliances(gs_call *call, const json_t *rows) {
    const int width = gs_widest_at(rows, "appliance", NAME_WIDTH - 2) + 2;
    print_titles(width);
    printf("  always zero (W)");
    for (size_t a = 0; a < json_array_size(rows); a++) {
        const json_t *row = json_array_get(rows, a);
        print_row(gs_text_at(call->pool, row, "appliance"), width, gs_at(row, "metrics"));
        print_figure(gs_at(row, "zero_metrics"), GS_NILM_MAE, sizeof "  always zero (W)" - 1);
    }
}

// The figures beside those of always estimating zero.
static void print_figures(gs_call *call, const char *prefix, const char *heading,
                          const char *method) {
    gs_pool *pool = call->pool;
    const double steps = gs_number_at(call->result, gs_format(pool, "%sscored_steps", prefix));
    if (isnan(steps))
        return;
    printf("%s, %s steps:\n", heading, gs_amount(steps).text);
    const json_t *appliances = gs_at(call->result, gs_format(pool, "%sappliances", prefix));
    if (appliances) {
        print_appliances(call, appliances);
    } else {
        print_titles(NAME_WIDTH);
        print_row(method, NAME_WIDTH, gs_at(call->result, gs_format(pool, "%smetrics", prefix)));
        print_row("always zero", NAME_WIDTH,
                  gs_at(call->result, gs_format(pool, "%szero_metrics", prefix)));
    }
    printf("\n");
}

void gs_print_nilm_train(gs_call *call) {
    const char *method = call->options.nilm.method;
    print_figures(call, "validation_", "Validation time", method);
    print_figures(call, "", "Held-out time", method);
    if (!gs_at(call->result, "metrics"))
        printf("%s: nothing was held out, so there are no test figures\n", method);
    gs_print_new_model(call);
}

void gs_print_nilm_evaluate(gs_call *call) {
    gs_pool *pool = call->pool;
    const char *heading = gs_at(call->result, "appliance")
                              ? gs_text_at(pool, call->result, "appliance")
                              : "Appliances with readings";
    const double trained = gs_number_at(call->result, "trained_steps");
    if (gs_flag_at(call->result, "evaluated_on_training_time"))
        heading = gs_format(pool, "%s, in time that the model was TRAINED ON, which flatters it",
                            heading);
    else if (trained > 0)
        heading = gs_format(pool, "%s, without the %s steps that the model was trained on", heading,
                            gs_amount(trained).text);
    print_figures(call, "", heading, gs_text_at(pool, call->result, "method"));
}

// A column for each appliance. A row for each method, then one for always estimating zero.
static void print_table(gs_pool *pool, const json_t *rows, size_t appliances,
                        gs_nilm_figure figure) {
    const size_t methods = json_array_size(rows) / appliances;
    const int first = gs_widest_at(rows, "method", NAME_WIDTH - 2) + 2;
    const int width = gs_widest_at(rows, "appliance", CELL_WIDTH - 2) + 2;
    printf("%-*s", first, gs_nilm_figure_names[figure].title);
    for (size_t a = 0; a < appliances; a++)
        printf("%*s", width, gs_text_at(pool, json_array_get(rows, a * methods), "appliance"));
    for (size_t m = 0; m <= methods; m++) {
        const bool zero = m == methods;
        printf("\n%-*s", first,
               zero ? "always zero" : gs_text_at(pool, json_array_get(rows, m), "method"));
        for (size_t a = 0; a < appliances; a++)
            print_figure(gs_at(json_array_get(rows, a * methods + (zero ? 0 : m)),
                               zero ? "zero_metrics" : "metrics"),
                         figure, width);
    }
    printf("\n\n");
}

void gs_print_nilm_compare(gs_call *call) {
    for (int figure = 0; figure < GS_NILM_FIGURES; figure++)
        print_table(call->pool, gs_at(call->result, "methods"),
                    (size_t)gs_count_at(call->result, "appliances"), figure);
}
