#include "src/readings/period.h"

#include "src/base/numeric.h"
#include "src/readings/steps.h"
#include "src/text/date.h"

#include <stdlib.h>

int64_t gs_parse_step(const char *text, int64_t bare_unit) {
    static const struct {
        const char *names;
        int64_t seconds;
    } units[] = {{"s|sec|second|seconds", 1},
                 {"min|mins|minute|minutes", 60},
                 {"h|hour|hours", 3600},
                 {"d|day|days", GS_DAY},
                 {"w|week|weeks", 7 * GS_DAY}};
    char *rest;
    const int64_t number = strtoll(text, &rest, 10), count = rest == text ? 1 : number;
    const gs_cell unit = gs_cell_trim(gs_cell_of(rest));
    if (gs_cell_among(unit, "mo|mon|month") >= 0)
        return count == 1 ? GS_MONTHLY : 0;
    int64_t seconds = !unit.size && rest > text ? bare_unit : 0;
    for (int i = 0; i < GS_COUNT(units); i++)
        seconds = gs_cell_among(unit, units[i].names) >= 0 ? units[i].seconds : seconds;
    return seconds && count > 0 && count <= 366 * GS_DAY / seconds ? count * seconds : 0;
}

const char *gs_step_name(gs_pool *pool, int64_t step) {
    if (step == GS_MONTHLY)
        return "1mo";
    return step % GS_DAY ? gs_format(pool, "%gmin", (double)step / 60)
                         : gs_format(pool, "%gd", (double)step / GS_DAY);
}

unsigned gs_allowed_date_orders(const gs_input_options *options) {
    return options->date_order == GS_UNSET ? GS_ANY_ORDER : 1u << options->date_order;
}

static gs_status parse_bound(const gs_input_options *options, const char *name, const char *text,
                             gs_moment *moment, gs_error *error) {
    if (!text ||
        gs_parse_time(gs_cell_of(text), gs_allowed_date_orders(options), moment) == GS_PARSED)
        return GS_OK;
    return GS_FAIL_USAGE(error, "--%s: write the date as 2014-01-31, not as '%s'", name, text);
}

gs_period gs_whole_period(int64_t step) {
    return (gs_period){.from = gs_date_time((gs_date){1, 1, 1}),
                       .until = gs_date_time((gs_date){9999, 1, 1}),
                       .step = step};
}

gs_status gs_period_parse(const gs_input_options *options, gs_period *period, gs_error *error) {
    gs_moment from = {gs_whole_period(0).from}, to = {gs_whole_period(0).until};
    GS_TRY(parse_bound(options, "from", options->from, &from, error));
    GS_TRY(parse_bound(options, "to", options->to, &to, error));
    *period = (gs_period){.from = from.time,
                          .until = to.time + (to.has_clock ? 1 : GS_DAY),
                          .has_from = options->from,
                          .has_until = options->to};
    const int64_t step = period->step = options->step ? gs_parse_step(options->step, 0) : 0;
    if (options->step && (!step || (GS_DAY % step && step % GS_DAY)))
        return GS_FAIL_USAGE(error,
                             "--step: '%s' is not a step; give a part of a day (30min, 1h), whole "
                             "days (1d, 7d) or a month (1mo)",
                             options->step);
    return GS_OK;
}
