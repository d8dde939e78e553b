#include "jobs/print/print.h"

#include "src/base/numeric.h"
#include "src/page/escape.h"

#include <inttypes.h>
#include <string.h>

int64_t gs_count_at(const json_t *object, const char *path) {
    return json_integer_value(gs_at(object, path));
}

bool gs_flag_at(const json_t *object, const char *path) {
    const json_t *found = gs_at(object, path);
    return json_is_true(found);
}

const char *gs_text_at(gs_pool *pool, const json_t *object, const char *path) {
    const char *text = json_string_value(gs_at(object, path));
    return text && *text ? gs_printable(pool, text) : "";
}

int gs_widest_at(const json_t *rows, const char *path, int least) {
    GS_SCRATCH(scratch);
    for (size_t i = 0; i < json_array_size(rows); i++)
        least =
            (int)gs_max(least, (int64_t)strlen(gs_text_at(scratch, json_array_get(rows, i), path)));
    return least;
}

void gs_print_new_model(gs_call *call) {
    printf("\nwrote %s, checksum %s\n", gs_call_option(call, "output"),
           gs_text_at(call->pool, call->result, "checksum"));
}

void gs_print_times(const json_t *result) {
    fprintf(stderr, "\n%-14s %9s %8s\n", "phase", "seconds", "max/min");
    const char *phase;
    const json_t *ratio;
    json_object_foreach (gs_at(result, "imbalance"), phase, ratio)
        fprintf(stderr, "%-14s %9.2f %8.2f\n", phase, gs_number_at(gs_at(result, "seconds"), phase),
                json_number_value(ratio));
    const int64_t ranks = gs_count_at(result, "ranks");
    fprintf(stderr, "%" PRId64 " rank%s, at most %.0f MB each\n", ranks, ranks > 1 ? "s" : "",
            gs_number_at(result, "peak_rank_bytes") / 1e6);
}
