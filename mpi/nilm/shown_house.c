#include "mpi/nilm/shown_house.h"

#include "mpi/comm/exchange.h"
#include "src/page/escape.h"

#include <string.h>

enum { USUAL_SPAN_STEPS = 2880, LONGEST_SPAN_STEPS = 100000 };

gs_status gs_span_parse(const gs_houses_options *options, const char *from, const char *to,
                        int64_t step, gs_period *span, gs_error *error) {
    gs_input_options asked = options->text;
    asked.from = from, asked.to = to;
    GS_TRY(gs_error_within(error, gs_period_parse(&asked, span, error), "the span of --svg"));
    span->step = step;
    if (from && to && span->until - span->from > LONGEST_SPAN_STEPS * step)
        return GS_FAIL_USAGE(error, "--svg draws at most %d steps; move --svg-from or --svg-to",
                             LONGEST_SPAN_STEPS);
    return GS_OK;
}

// When this rank's first step with readings in the span begins; INT64_MAX without any.
static int64_t first_reading(const gs_estimates *made, gs_period span) {
    for (int64_t i = 0; i < made->count; i++) {
        const gs_span_point *point = &made->points[i * made->appliances];
        if (!isnan(point->mains) && point->time >= span.from && point->time < span.until)
            return point->time;
    }
    return INT64_MAX;
}

static const gs_span_point *gather_span(gs_pool *pool, gs_comm *comm, const gs_estimates *made,
                                        gs_period span, int64_t *count) {
    const int64_t width = made->appliances;
    int64_t first = 0, end = made->count;
    while (first < end && made->points[first * width].time < span.from)
        first++;
    while (first < end && made->points[(end - 1) * width].time >= span.until)
        end--;
    return gs_gather_all(pool, comm, made->points + first * width, end - first,
                         (size_t)width * sizeof(gs_span_point), count);
}

gs_status gs_show_first_house(gs_job *job, gs_pool *pool, const gs_fleet_turn *turn,
                              const gs_estimates *made, gs_house_days days, gs_period span,
                              gs_shown_house *shown) {
    gs_comm *comm = job->comm;
    // Only a team's first rank has days.
    int64_t leader = days.count ? comm->rank : INT64_MAX, size;
    gs_min_i64(comm, &leader, 1);
    if (leader == INT64_MAX)
        return GS_OK;
    const bool leads = comm->rank == leader;
    gs_estimates own = *made;
    own.count = comm->rank - turn->team->rank == leader ? made->count : 0;
    shown->name = gs_gather_all(pool, comm, turn->name, leads ? (int64_t)strlen(turn->name) + 1 : 0,
                                1, &size);
    shown->days = gs_gather_all(pool, comm, days.days, leads ? days.count : 0, sizeof *days.days,
                                &shown->day_count);
    const int64_t usual = USUAL_SPAN_STEPS * span.step;
    if (span.has_from != span.has_until)
        *(span.has_from ? &span.until : &span.from) =
            span.has_from ? span.from + usual : span.until - usual;
    int64_t first = first_reading(&own, span);
    gs_min_i64(comm, &first, 1);
    if (first == INT64_MAX)
        return GS_FAIL(&job->error, "%s: no readings lie between --svg-from and --svg-to",
                       gs_printable(pool, shown->name));
    if (!span.has_from && !span.has_until)
        span.from = first, span.until = first + usual;
    shown->points = gather_span(pool, comm, &own, span, &shown->point_count);
    return GS_OK;
}
