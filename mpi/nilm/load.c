// From the user's paths to stretches: read, tidy by days, settle the grid, and share out.
#include "comm/exchange.h"
#include "nilm/houses.h"
#include "nilm/intake.h"
#include "report/figure.h"

#include <inttypes.h>
#include <stdlib.h>

// On a finer grid, a window would span too little of most activations.
enum { LEAST_USUAL_STEP = 6, COARSER_BY_FAR = 4, MOVED_A_ROUND = 1 << 16 };
// No house stays below this, but one whose kilowatts are taken for watts does.
static const float LEAST_PEAK_WATTS = 25;

// Both lists hold a reading's house, sorted, on every rank. Its time is the house's first in
// `houses`, and the stretch's number in `stretches`.
typedef struct {
    int64_t step, interval; // the second is that of the mains
    gs_power_list houses, stretches;
} grid;

static gs_status read_paths(gs_intake *intake, gs_house_request request) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    GS_TRY(gs_period_parse(&intake->options->text, &intake->period, &job->error));
    const char **tables = GS_NEW(scratch, const char *, request.path_count);
    const char **folders = GS_NEW(scratch, const char *, request.path_count);
    for (int i = 0; i < request.path_count; i++) {
        const bool folder =
            gs_any(job->comm, job->comm->rank == 0 && gs_is_channel_folder(request.paths[i]));
        (folder ? folders : tables)[i] = request.paths[i];
    }
    GS_TRY(gs_read_csv_houses(intake, tables, request.path_count));
    return gs_read_channel_houses(intake, folders, request.path_count);
}

static gs_status check_mains(gs_job *job, const gs_power_list *held, gs_house_request request) {
    GS_SCRATCH(scratch);
    double *peak = GS_NEW(scratch, double, request.path_count);
    for (const gs_power *reading = held->items; reading < held->items + held->count; reading++)
        if (reading->signal == GS_MAINS && reading->watts > peak[reading->source])
            peak[reading->source] = reading->watts;
    gs_max_f64(job->comm, peak, request.path_count);
    for (int i = 0; i < request.path_count; i++) {
        if (peak[i] == 0)
            return GS_FAIL(&job->error,
                           "%s: it has no readings of the mains above zero, or none within --from, "
                           "--to and --home",
                           request.paths[i]);
        if (peak[i] < LEAST_PEAK_WATTS)
            return GS_FAIL(&job->error,
                           "%s: its mains never pass %g W; if they are in kilowatts, end the "
                           "columns' names with (kW)",
                           request.paths[i], peak[i]);
    }
    return GS_OK;
}

// Also sets the grid's interval and step.
static gs_status tidy(gs_intake *intake, gs_house_request request, grid *plan) {
    GS_SCRATCH(scratch);
    gs_job *job = intake->job;
    gs_quirks *quirks = &intake->quirks;
    gs_intervals *intervals = GS_NEW(scratch, gs_intervals, GS_SIGNALS);
    intake->held.count = gs_tidy_power(intake->held.items, intake->held.count, quirks, intervals);
    gs_sum_i64(job->comm, (int64_t *)quirks, sizeof *quirks / sizeof(int64_t));
    for (int signal = 0; signal < GS_SIGNALS; signal++)
        gs_sum_i64(job->comm, intervals[signal].count, GS_COUNT(intervals->count));
    GS_TRY(check_mains(job, &intake->held, request));
    plan->interval = gs_median_interval(&intervals[GS_MAINS]);
    const int64_t sparser = gs_max(plan->interval, gs_median_interval(&intervals[GS_APPLIANCE]));
    plan->step = request.step ? request.step : gs_max(sparser, LEAST_USUAL_STEP);
    if (!plan->interval)
        return GS_FAIL(&job->error, "%s: no two readings of the mains lie within an hour",
                       request.paths[0]);
    if (plan->interval > 1 && 4 * quirks->conflicting > quirks->readings)
        return GS_FAIL(&job->error,
                       "%s: %s readings differ from another of the same time; give each house a "
                       "path of its own, and write times with their seconds",
                       request.paths[0], gs_amount((double)quirks->conflicting).text);
    return GS_OK;
}

static void add_if_new(gs_pool *pool, gs_power_list *list, gs_power item,
                       int (*compare)(const void *, const void *)) {
    if (!list->count || compare(&list->items[list->count - 1], &item))
        *gs_power_list_add(pool, list) = item;
}

// Of the items that compare equal over all ranks, keeps the earliest.
static void unite(gs_pool *pool, gs_comm *comm, gs_power_list *list,
                  int (*compare)(const void *, const void *)) {
    int64_t total;
    gs_power *all = gs_gather_all(pool, comm, list->items, list->count, sizeof *all, &total);
    gs_sort_power(all, total);
    *list = (gs_power_list){all, .capacity = total};
    for (int64_t i = 0; i < total; i++)
        if (!i || compare(&all[list->count - 1], &all[i]))
            all[list->count++] = all[i];
}

// -1 if the list has no such item.
static int64_t position_in(const gs_power_list *list, const gs_power *item,
                           int (*compare)(const void *, const void *)) {
    const gs_power *found = bsearch(item, list->items, (size_t)list->count, sizeof *item, compare);
    return found ? found - list->items : -1;
}

// Cells are in phase with a house's first reading, so that even readings keep their times.
static int64_t phase_of(const grid *plan, const gs_power *reading) {
    const int64_t house = position_in(&plan->houses, reading, gs_by_house);
    return house < 0 ? 0 : plan->houses.items[house].time % gs_min(plan->step, plan->interval);
}

// The key of the stretch whose own cells hold the time `shift` seconds after a reading.
static gs_power stretch_key(const grid *plan, gs_power reading, int64_t phase, int64_t shift) {
    reading.time = gs_max(0, reading.time + shift - phase) / (GS_OWN_CELLS * plan->step);
    return reading;
}

static void plan_stretches(gs_pool *pool, gs_comm *comm, const gs_power_list *held, grid *plan) {
    const gs_power *end = held->items + held->count;
    for (const gs_power *reading = held->items; reading < end; reading++)
        if (reading->signal == GS_MAINS)
            add_if_new(pool, &plan->houses, *reading, gs_by_house);
    unite(pool, comm, &plan->houses, gs_by_house);
    for (const gs_power *reading = held->items; reading < end; reading++)
        if (reading->signal == GS_MAINS && reading->watts != GS_OUTAGE)
            add_if_new(pool, &plan->stretches,
                       stretch_key(plan, *reading, phase_of(plan, reading), 0), gs_by_time);
    unite(pool, comm, &plan->stretches, gs_by_time);
}

// Lists a reading once for each rank with a stretch that it can affect; those are at most three.
static void address(const gs_comm *comm, const gs_houses *houses, const grid *plan,
                    const gs_power *reading, gs_power_list *leaving, int *ranks) {
    const int64_t phase = phase_of(plan, reading), listed = leaving->count;
    const int64_t reach = GS_MARGIN * plan->step + GS_LONGEST_INTERVAL;
    const uint32_t last = stretch_key(plan, *reading, phase, reach).time;
    for (gs_power key = stretch_key(plan, *reading, phase, -reach); key.time <= last; key.time++) {
        const int64_t stretch = position_in(&plan->stretches, &key, gs_by_time);
        const int rank = stretch < 0 ? -1 : gs_stretch_owner(comm, houses, stretch);
        if (rank >= 0 && (leaving->count == listed || ranks[leaving->count - 1] != rank)) {
            ranks[leaving->count] = rank;
            leaving->items[leaving->count++] = *reading;
        }
    }
}

static gs_power_list move_to_stretches(gs_pool *pool, gs_comm *comm, const gs_houses *houses,
                                       const grid *plan, const gs_power_list *held) {
    gs_power_list leaving = {GS_NEW(pool, gs_power, 3 * MOVED_A_ROUND)}, arrived = {0};
    int *ranks = GS_NEW(pool, int, 3 * MOVED_A_ROUND);
    const int64_t most = gs_largest(comm, held->count);
    for (int64_t first = 0; first < most; first += MOVED_A_ROUND) {
        for (int64_t i = first; i < gs_min(held->count, first + MOVED_A_ROUND); i++)
            address(comm, houses, plan, &held->items[i], &leaving, ranks);
        gs_power_send(pool, comm, &leaving, ranks, &arrived);
    }
    gs_release(held->items);
    gs_sort_power(arrived.items, arrived.count);
    return arrived;
}

// Moves `at` past the readings that come before a time of the key's house.
static void skip_to(const gs_power_list *list, gs_power key, int64_t time, int64_t *at) {
    key.time = gs_clamp(time, 0, UINT32_MAX);
    while (*at < list->count && gs_by_time(&list->items[*at], &key) < 0)
        ++*at;
}

static void fill_stretches(const grid *plan, const gs_power_list *arrived, gs_houses *houses) {
    const int64_t step = plan->step, reach = GS_LONGEST_INTERVAL;
    for (int64_t i = 0, first = 0, end = 0; i < houses->own_count; i++) {
        const gs_power key = plan->stretches.items[houses->first_own + i];
        gs_stretch *stretch = &houses->own[i];
        stretch->house = houses->house[houses->first_own + i];
        stretch->step = step;
        stretch->start =
            phase_of(plan, &key) + ((int64_t)key.time * GS_OWN_CELLS - GS_MARGIN) * step;
        stretch->bounds[GS_PORTIONS] = GS_STRETCH_CELLS;
        skip_to(arrived, key, stretch->start - reach, &first);
        skip_to(arrived, key, stretch->start + GS_STRETCH_CELLS * step + reach, &end);
        gs_stretch_fill(stretch, arrived->items + first, end - first);
    }
}

static void lay_out(gs_pool *pool, const gs_comm *comm, const grid *plan, gs_houses *houses) {
    houses->house_count = plan->houses.count;
    houses->source = GS_NEW(pool, int64_t, houses->house_count);
    for (int64_t i = 0; i < houses->house_count; i++)
        houses->source[i] = plan->houses.items[i].source;
    const int64_t count = houses->stretch_count = plan->stretches.count;
    houses->house = GS_NEW(pool, int64_t, count);
    for (int64_t i = 0; i < count; i++)
        houses->house[i] = position_in(&plan->houses, &plan->stretches.items[i], gs_by_house);
    houses->first_own = gs_even_start(count, comm->size, comm->rank);
    houses->own_count = gs_even_start(count, comm->size, comm->rank + 1) - houses->first_own;
    houses->own = GS_NEW(pool, gs_stretch, houses->own_count);
}

static void describe(const gs_job *job, const gs_houses *houses, int64_t interval) {
    const gs_quirks *quirks = &houses->quirks;
    gs_say(job,
           "%" PRId64 " house%s, %s readings about %" PRId64 " s apart, on a grid of %" PRId64 " s",
           houses->house_count, houses->house_count == 1 ? "" : "s",
           gs_amount((double)quirks->readings).text, interval, houses->request.step);
    const struct {
        int64_t count;
        const char *what;
    } notes[] = {{quirks->unsorted, "unsorted rows, put in order"},
                 {quirks->repeated, "repeated times, averaged"},
                 {quirks->clock_changes, "clock changes, whose doubled hour is left out"},
                 {quirks->outages, "readings of zero or less, left out as outages"},
                 {quirks->spikes, "spikes above --most-watts, dropped"}};
    for (int i = 0; i < GS_COUNT(notes); i++)
        if (notes[i].count)
            gs_say(job, "  %s: %s", notes[i].what, gs_amount((double)notes[i].count).text);
    if (interval >= COARSER_BY_FAR * houses->request.step)
        gs_say(job, "  these readings are far coarser than the grid, which blurs every switching");
}

gs_status gs_houses_load(gs_job *job, gs_pool *pool, const gs_houses_options *options,
                         gs_house_request request, gs_houses *houses) {
    GS_TIMED(job, GS_PHASE_READ);
    GS_SCRATCH(scratch);
    if (request.appliance && options->appliance_column)
        request.appliance = options->appliance_column;
    gs_intake intake = {job, scratch, options, request.appliance,
                        .offers = GS_NEW(pool, gs_text, request.path_count)};
    for (int i = 0; i < request.path_count; i++)
        intake.offers[i].pool = pool;
    grid plan = {0};
    GS_TRY(read_paths(&intake, request));
    GS_TRY(tidy(&intake, request, &plan));
    request.step = plan.step;
    *houses = (gs_houses){request, intake.quirks, gs_any(job->comm, intake.zoned),
                          .offers = intake.offers};
    plan_stretches(scratch, job->comm, &intake.held, &plan);
    lay_out(pool, job->comm, &plan, houses);
    const gs_power_list arrived =
        move_to_stretches(scratch, job->comm, houses, &plan, &intake.held);
    fill_stretches(&plan, &arrived, houses);
    describe(job, houses, plan.interval);
    return GS_OK;
}
