#include "src/base/columns.h"

#include "src/base/numeric.h"

#include <inttypes.h>

int64_t gs_step_time(const gs_columns *calendar, int64_t step) {
    if (calendar->kind != GS_STEP_MONTHS)
        return calendar->start + step * calendar->step_seconds;
    const gs_date first = gs_time_date(calendar->start);
    return gs_date_time((gs_date){first.year, first.month + (int)step, 1});
}

int64_t gs_step_at(const gs_columns *calendar, int64_t time) {
    if (calendar->kind != GS_STEP_MONTHS)
        return gs_floor_div(time - calendar->start, calendar->step_seconds);
    const gs_date first = gs_time_date(calendar->start), date = gs_time_date(time);
    return (int64_t)(date.year - first.year) * 12 + date.month - first.month;
}

static bool needs_clock(const gs_columns *calendar) {
    return calendar->start % GS_DAY != 0 || calendar->step_seconds % GS_DAY != 0;
}

const char *gs_column_name(gs_pool *pool, const gs_columns *calendar, int64_t step) {
    if (calendar->kind == GS_NAMED_COLUMNS)
        return calendar->names[step];
    return gs_format(pool, "%s",
                     gs_format_time(gs_step_time(calendar, step), needs_clock(calendar)).text);
}

const char *gs_columns_describe(gs_pool *pool, const gs_columns *calendar) {
    const char *plural = calendar->steps == 1 ? "" : "s";
    if (calendar->kind == GS_NAMED_COLUMNS)
        return gs_format(pool, "%" PRId64 " feature%s", calendar->steps, plural);
    const char *start = gs_column_name(pool, calendar, 0);
    if (calendar->kind == GS_STEP_MONTHS || calendar->step_seconds == GS_DAY)
        return gs_format(pool, "%" PRId64 " %s%s from %s", calendar->steps,
                         calendar->kind == GS_STEP_MONTHS ? "month" : "day", plural, start);
    const bool in_days = calendar->step_seconds % GS_DAY == 0;
    return gs_format(pool, "%" PRId64 " step%s of %g %s from %s", calendar->steps, plural,
                     (double)calendar->step_seconds / (in_days ? GS_DAY : 60),
                     in_days ? "days" : "min", start);
}

void gs_columns_save(const gs_columns *calendar, gs_state *group) {
    gs_state_put_int(group, "kind", calendar->kind);
    gs_state_put_int(group, "steps", calendar->steps);
    if (calendar->kind == GS_NAMED_COLUMNS)
        gs_state_put_texts(group, "names", calendar->names, calendar->steps);
    else
        gs_state_put_int(group, "start", calendar->start);
    if (calendar->kind == GS_STEP_SECONDS)
        gs_state_put_int(group, "step_seconds", calendar->step_seconds);
}

gs_status gs_columns_load(gs_pool *pool, const gs_state *group, gs_columns *calendar,
                          gs_error *error) {
    const int64_t year = 366 * GS_DAY;
    int64_t kind;
    GS_TRY(gs_state_get_int(group, "kind", GS_STEP_SECONDS, GS_NAMED_COLUMNS, &kind, error));
    *calendar = (gs_columns){.kind = (gs_column_kind)kind};
    GS_TRY(gs_state_get_int(group, "steps", 1, GS_MOST_STEPS, &calendar->steps, error));
    if (kind == GS_NAMED_COLUMNS)
        return gs_state_get_texts(pool, group, "names", calendar->steps, &calendar->names, error);
    GS_TRY(gs_state_get_int(group, "start", -2000 * year, 8000 * year, &calendar->start, error));
    if (kind == GS_STEP_MONTHS)
        return GS_OK;
    return gs_state_get_int(group, "step_seconds", 1, year, &calendar->step_seconds, error);
}
