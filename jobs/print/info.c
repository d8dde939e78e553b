// What info prints, and the commands that make a data set.
#include "jobs/print/print.h"
#include "src/base/numeric.h"
#include "src/page/escape.h"

#include <inttypes.h>
#include <string.h>

void gs_print_data_set(gs_call *call) {
    const json_t *result = call->result;
    const int64_t meters = gs_count_at(result, "meters");
    const char *labels =
        gs_count_at(result, "unlabelled") == meters
            ? "no labels"
            : gs_format(call->pool, "%" PRId64 " thieves", gs_count_at(result, "thieves"));
    if (gs_at(result, "inspections"))
        labels = gs_format(call->pool, "%s, %" PRId64 " inspections", labels,
                           gs_count_at(result, "inspections"));
    printf("%s: %" PRId64 " meters (%s), %s, checksum %s\n", gs_call_option(call, "output"), meters,
           labels, gs_text_at(call->pool, result, "period"),
           gs_text_at(call->pool, result, "checksum"));
}

// With its share of `whole`, unless that is 0.
static void print_count(const char *title, int64_t count, int64_t whole) {
    printf("%-36s %12" PRId64, title, count);
    if (whole)
        printf("  %5.1f%%", 100.0 * (double)count / (double)whole);
    printf("\n");
}

// Prints nothing where the result has nothing.
static void print_figure(const json_t *result, const char *path, const char *title, int64_t whole) {
    const json_t *figure = gs_at(result, path);
    if (json_is_integer(figure))
        print_count(title, json_integer_value(figure), whole);
    else if (figure)
        printf("%-36s %12.6g\n", title, gs_number_at(result, path));
}

static void print_repairs(gs_pool *pool, json_t *repairs) {
    printf("repairs%s\n", json_object_size(repairs) ? "" : ": none");
    const char *name;
    const json_t *count;
    json_object_foreach (repairs, name, count) {
        char *title = gs_format(pool, "  %s", name);
        for (char *at = title; (at = strchr(at, '_'));)
            *at = ' ';
        print_count(title, json_integer_value(count), 0);
    }
}

static void print_data(gs_pool *pool, const json_t *result) {
    const int64_t meters = gs_count_at(result, "meters"), steps = gs_count_at(result, "steps");
    printf("data set: %s, up to %s\n", gs_text_at(pool, result, "period"),
           gs_text_at(pool, result, "last_column"));
    print_count("meters", meters, 0);
    if (gs_count_at(result, "unlabelled") < meters)
        print_figure(result, "thieves", "  thieves", meters);
    print_figure(result, "unlabelled", "  unlabelled", meters);
    print_figure(result, "quality.complete_meters", "  with nothing missing", meters);
    print_figure(result, "quality.mostly_missing_meters", "  with over half missing", meters);
    print_figure(result, "quality.empty_meters", "  with everything missing", meters);
    print_figure(result, "quality.all_zero_meters", "  zero throughout", meters);
    print_figure(result, "quality.meters_with_area", "  with an area", meters);
    print_figure(result, "quality.grouped_meters", "  in a group", meters);
    print_figure(result, "quality.injected_meters", "  with injected theft", meters);
    print_figure(result, "inspections", "inspections", 0);
    print_count(gs_at(result, "quality.longest_gap") ? "readings" : "values", meters * steps, 0);
    print_figure(result, "missing", "  missing", meters * steps);
    print_figure(result, "quality.zero_readings", "  zero", meters * steps);
    print_figure(result, "quality.negative_readings", "  negative", meters * steps);
    print_figure(result, "quality.mean_kwh", "  mean, kWh", 0);
    print_figure(result, "quality.largest_kwh", "  largest, kWh", 0);
    print_figure(result, "quality.thin_steps", "steps that most meters lack", steps);
    print_figure(result, "quality.longest_gap", "longest gap within a meter, in steps", 0);
    print_repairs(pool, gs_at(result, "repairs"));
    printf("checksum %s\n", gs_text_at(pool, result, "checksum"));
}

static void print_value(gs_pool *pool, const char *prefix, const char *name, const json_t *value) {
    if (!value)
        return;
    printf("  %-24s ", gs_format(pool, "%s%s", prefix, gs_printable(pool, name)));
    if (json_is_string(value))
        printf("%s\n", gs_printable(pool, json_string_value(value)));
    else
        printf("%.*f\n", json_is_integer(value) ? 0 : 4, json_number_value(value));
}

static void print_section(gs_pool *pool, const char *title, const char *prefix, json_t *section) {
    if (section)
        printf("%s:\n", title);
    const char *name;
    const json_t *value;
    json_object_foreach (section, name, value)
        print_value(pool, prefix, name, value);
}

static void print_model(gs_pool *pool, const char *path, const json_t *result) {
    static const char *const facts[] = {"task",         "method", "appliance",
                                        "step_seconds", "models", "threshold"};
    printf("%s: a %s, checksum %s\n", path, gs_text_at(pool, result, "kind"),
           gs_text_at(pool, result, "checksum"));
    for (int i = 0; i < GS_COUNT(facts); i++)
        print_value(pool, "", facts[i], gs_at(result, facts[i]));
    print_value(pool, "", "learned on", gs_at(result, "period"));
    print_section(pool, "Training data", "", gs_at(result, "training"));
    print_section(pool, "Held-out figures", "", gs_at(result, "metrics"));
    print_section(pool, "Options", "--", gs_at(result, "model_options"));
    print_section(pool, "It belongs to", "", gs_at(result, "run"));
}

void gs_print_info(gs_call *call) {
    if (gs_at(call->result, "kind"))
        print_model(call->pool, call->input.paths[0], call->result);
    else
        print_data(call->pool, call->result);
}
