// Cuts tidy readings into stretches, and sends each stretch's readings to the rank that holds it.
#include "mpi/comm/exchange.h"
#include "mpi/nilm/intake.h"

#include <stdlib.h>

enum { MOVED_A_ROUND = 1 << 16 };

// Both lists hold a reading's house, sorted, on every rank. Its time is the house's first in
// `houses`, and the stretch's number in `stretches`.
typedef struct {
    int64_t step, interval; // the second is that of the mains
    gs_power_list houses, stretches;
} grid;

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
        if (reading->signal == GS_MAINS && reading->value != GS_OUTAGE)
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

static void make_directory(gs_pool *pool, const gs_comm *comm, const grid *plan,
                           gs_houses *houses) {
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
    for (gs_stretch *stretch = houses->own; stretch < houses->own + houses->own_count; stretch++) {
        stretch->appliances = houses->request.appliances.count;
        stretch->watts = gs_alloc(pool, 1 + stretch->appliances, sizeof *stretch->watts);
    }
}

void gs_intake_lay_out(gs_intake *intake, gs_pool *pool, gs_houses *houses) {
    GS_SCRATCH(scratch);
    gs_comm *comm = intake->job->comm;
    grid plan = {houses->request.step, intake->interval};
    plan_stretches(scratch, comm, &intake->held, &plan);
    make_directory(pool, comm, &plan, houses);
    const gs_power_list arrived = move_to_stretches(scratch, comm, houses, &plan, &intake->held);
    fill_stretches(&plan, &arrived, houses);
}
