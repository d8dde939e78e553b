#include "mpi/study/candidates.h"

#include "src/base/text_buffer.h"
#include "src/options/value.h"

#include <string.h>

enum { MOST_CANDIDATES = 10000, DEFAULT_FOLDS = 5 };
static const double DEFAULT_HOLDOUT = 0.2;

typedef struct {
    const char *option;
    gs_list values;
} axis;

static gs_status parse_axis(gs_pool *pool, const char *text, axis *parsed, gs_error *error) {
    const gs_setting setting = gs_setting_of(pool, text);
    parsed->option = setting.name;
    if (!setting.value)
        return GS_FAIL_USAGE(error, "--grid takes OPTION=A,B,C, not '%s'", text);
    if (!strcmp(parsed->option, "folds") || !strcmp(parsed->option, "holdout"))
        return GS_FAIL_USAGE(error, "--grid cannot vary %s: all candidates share one split",
                             parsed->option);
    return gs_option_split(pool, "grid", setting.value, &parsed->values, error);
}

static const char *point_settings(gs_pool *pool, const axis *axes, int axis_count, int number,
                                  int count, const char **method) {
    gs_text settings = {.pool = pool};
    for (const axis *a = axes; a < axes + axis_count; a++) {
        count /= a->values.count;
        const char *value = a->values.items[number / count % a->values.count];
        gs_text_add(&settings, "%s%s=%s", settings.size ? " " : "", a->option, value);
        if (!strcmp(a->option, "method"))
            *method = value;
    }
    return settings.bytes;
}

gs_status gs_candidates_plan(gs_pool *pool, const gs_options *base, const gs_settings *typed,
                             const gs_list *axis_texts, gs_candidates *candidates,
                             gs_error *error) {
    if (!axis_texts->count)
        return GS_FAIL_USAGE(error, "tune needs at least one --grid OPTION=A,B,C");
    axis *axes = GS_NEW(pool, axis, axis_texts->count);
    int count = 1;
    for (int a = 0; a < axis_texts->count; a++) {
        GS_TRY(parse_axis(pool, axis_texts->items[a], &axes[a], error));
        if ((count *= axes[a].values.count) > MOST_CANDIDATES)
            return GS_FAIL_USAGE(error, "the grid has more than %d candidates", MOST_CANDIDATES);
    }
    // A search takes both --holdout and --folds, which elsewhere exclude each other.
    gs_settings others = {.pool = pool};
    for (const gs_setting *given = typed->items; given < typed->items + typed->count; given++)
        if (strcmp(given->name, "holdout") != 0)
            gs_settings_add(&others, given->name, given->value);
    *candidates = (gs_candidates){GS_NEW(pool, gs_candidate, count), count,
                                  gs_real_or(base->method.holdout, DEFAULT_HOLDOUT)};
    for (int i = 0; i < count; i++) {
        gs_candidate *candidate = &candidates->items[i];
        const char *method = base->method.name;
        candidate->settings = point_settings(pool, axes, axis_texts->count, i, count, &method);
        const char *above = gs_format(pool, "%s folds=%d", candidate->settings,
                                      (int)gs_int_or(base->method.folds, DEFAULT_FOLDS));
        GS_TRY(
            gs_setup_resolve(pool, base, method, NULL, &others, above, &candidate->setup, error));
    }
    return GS_OK;
}
