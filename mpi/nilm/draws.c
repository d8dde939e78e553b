#include "mpi/nilm/draws.h"

#include "mpi/comm/exchange.h"
#include "src/base/order.h"
#include "src/nilm/augment.h"

#include <math.h>
#include <string.h>

// A window is drawn around a cell of one of these kinds. In a busy cell the appliance is off, yet
// the mains change, or lie above their surroundings, by enough to be mistaken for it.
enum { ANY_CELL, ON_CELL, BUSY_CELL, KINDS };
static const float BUSY_CHANGE = 0.3f, BUSY_RISE = 0.7f; // of the appliance's usual power

typedef struct {
    uint16_t *cells;
    int64_t count;
} cell_list;

// The cells of one kind, for one appliance.
typedef struct {
    cell_list *own;  // of each own stretch
    double *weights; // of all stretches, cumulative in their order
} candidates;

struct gs_draws {
    gs_comm *comm;
    gs_draw_plan plan;
    gs_portion portion;
    gs_keyed *order; // all stretches by a hash of their mains, not by the order of the files
    candidates candidates[GS_MOST_APPLIANCES][KINDS];
    int turns[GS_MOST_APPLIANCES], turn_count; // the appliances that this portion has readings of
};

typedef struct {
    int64_t stretch;
    uint64_t cell_bits;
    int16_t appliance, kind;
    int32_t anchor;
    float speed;
} request;

// A long load has few edges, yet each of its steps can be mistaken for a short appliance, so a high
// level counts too. The surroundings are taken within the portion.
static bool is_busy(const gs_draws *draws, const gs_stretch *stretch, int64_t cell,
                    const gs_target *target) {
    const float watts = target->unit_watts;
    const float *mains = stretch->watts[GS_MAINS];
    const int64_t reach = draws->plan.coding->window / 2,
                  *bounds = stretch->bounds + draws->portion;
    const float around =
        fminf(mains[gs_max(cell - reach, bounds[0])], mains[gs_min(cell + reach, bounds[1] - 1)]);
    return fabsf(mains[cell] - mains[cell - 1]) > BUSY_CHANGE * watts ||
           (!gs_has_programme(target) && mains[cell] - around > BUSY_RISE * watts);
}

static bool is_of_kind(const gs_draws *draws, const gs_stretch *stretch, int64_t cell,
                       int appliance, int kind) {
    const gs_target *target = &draws->plan.coding->targets[appliance];
    const bool on = stretch->watts[GS_APPLIANCE + appliance][cell] > target->gate_watts;
    return gs_has_truth(stretch, appliance, cell) &&
           (kind == ANY_CELL ||
            (kind == ON_CELL ? on : !on && is_busy(draws, stretch, cell, target)));
}

static cell_list list_cells(gs_pool *pool, const gs_draws *draws, const gs_stretch *stretch,
                            int appliance, int kind) {
    uint16_t cells[GS_OWN_CELLS];
    int64_t count = 0;
    const gs_cells own = gs_own_cells(stretch, draws->portion);
    for (int64_t cell = own.first; cell < own.end; cell++)
        if (is_of_kind(draws, stretch, cell, appliance, kind))
            cells[count++] = (uint16_t)cell;
    return (cell_list){gs_copy(pool, cells, count, sizeof *cells), count};
}

static gs_keyed *order_stretches(gs_pool *pool, const gs_draws *draws) {
    GS_SCRATCH(scratch);
    const gs_houses *houses = draws->plan.houses;
    gs_keyed *own = GS_NEW(scratch, gs_keyed, houses->own_count);
    for (int64_t i = 0; i < houses->own_count; i++)
        own[i] = (gs_keyed){gs_hash_portion(&houses->own[i], GS_MAINS, draws->portion),
                            houses->first_own + i};
    int64_t count;
    gs_keyed *all = gs_gather_all(pool, draws->comm, own, houses->own_count, sizeof *own, &count);
    gs_sort_keyed(all, count);
    return all;
}

// A house's weight is the square root of its number of cells of this kind, so that one house that
// uses the appliance heavily does not dominate.
static double *weigh_stretches(gs_pool *pool, const gs_draws *draws, const cell_list *own) {
    GS_SCRATCH(scratch);
    const gs_houses *houses = draws->plan.houses;
    int64_t *counts = GS_NEW(scratch, int64_t, houses->stretch_count);
    int64_t *of_house = GS_NEW(scratch, int64_t, houses->house_count);
    for (int64_t i = 0; i < houses->own_count; i++)
        counts[houses->first_own + i] = own[i].count;
    gs_sum_i64(draws->comm, counts, houses->stretch_count);
    for (int64_t i = 0; i < houses->stretch_count; i++)
        of_house[houses->house[i]] += counts[i];
    double *weights = GS_NEW(pool, double, houses->stretch_count);
    for (int64_t i = 0; i < houses->stretch_count; i++) {
        const int64_t stretch = draws->order[i].index, cells = of_house[houses->house[stretch]];
        weights[i] =
            (i ? weights[i - 1] : 0) + (double)counts[stretch] / sqrt((double)gs_max(1, cells));
    }
    return weights;
}

static double total_weight(const gs_draws *draws, int appliance, int kind) {
    return draws->candidates[appliance][kind].weights[draws->plan.houses->stretch_count - 1];
}

gs_draws *gs_draws_create(gs_pool *pool, gs_comm *comm, const gs_draw_plan *plan,
                          gs_portion portion) {
    const gs_houses *houses = plan->houses;
    gs_draws *draws = GS_NEW(pool, gs_draws, 1);
    *draws = (gs_draws){comm, *plan, portion};
    draws->order = order_stretches(pool, draws);
    for (int a = 0; a < plan->coding->appliances; a++) {
        for (int kind = 0; kind < KINDS; kind++) {
            candidates *found = &draws->candidates[a][kind];
            found->own = GS_NEW(pool, cell_list, houses->own_count);
            for (int64_t i = 0; i < houses->own_count; i++)
                found->own[i] = list_cells(pool, draws, &houses->own[i], a, kind);
            found->weights = weigh_stretches(pool, draws, found->own);
        }
        if (total_weight(draws, a, ANY_CELL) > 0)
            draws->turns[draws->turn_count++] = a;
    }
    return draws->turn_count ? draws : NULL;
}

static request draw_place(const gs_draws *draws, int appliance, gs_rng *rng, double on_share) {
    const gs_draw_plan *plan = &draws->plan;
    const bool on = gs_uniform(gs_next(rng)) < on_share;
    const bool busy = gs_uniform(gs_next(rng)) < plan->options->busy_share;
    int kind = on ? ON_CELL : busy ? BUSY_CELL : ANY_CELL;
    kind = total_weight(draws, appliance, kind) > 0 ? kind : ANY_CELL;
    // The point is above zero, so the search never lands on a stretch without weight.
    const double point = (1 - gs_uniform(gs_next(rng))) * total_weight(draws, appliance, kind);
    int64_t low = 0, high = plan->houses->stretch_count - 1;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (draws->candidates[appliance][kind].weights[middle] < point)
            low = middle + 1;
        else
            high = middle;
    }
    const int64_t anchor = gs_below(gs_next(rng), plan->coding->window);
    return (request){.stretch = draws->order[low].index,
                     .cell_bits = gs_next(rng),
                     .appliance = (int16_t)appliance,
                     .kind = (int16_t)kind,
                     .anchor = plan->midpoint ? plan->coding->window / 2 : anchor,
                     .speed = 1};
}

// Fills `window[signals][length]` around the requested cell. It uses only the unbroken run of
// cells around that one in which its appliance is known, within the portion.
static void cut(const gs_draws *draws, const request *asked, float *window) {
    const int64_t own = asked->stretch - draws->plan.houses->first_own;
    const gs_stretch *stretch = &draws->plan.houses->own[own];
    const cell_list *list = &draws->candidates[asked->appliance][asked->kind].own[own];
    const int64_t cell = list->cells[gs_below(asked->cell_bits, list->count)];
    const int64_t length = draws->plan.coding->window, reach = (int64_t)(length * asked->speed) + 1;
    const gs_cells limit = {gs_max(stretch->bounds[draws->portion], cell - reach),
                            gs_min(stretch->bounds[draws->portion + 1], cell + reach)};
    gs_cells run = {cell, cell + 1};
    while (run.first > limit.first && gs_has_truth(stretch, asked->appliance, run.first - 1))
        run.first--;
    while (run.end < limit.end && gs_has_truth(stretch, asked->appliance, run.end))
        run.end++;
    for (int signal = 0; signal <= stretch->appliances; signal++)
        gs_cut_window(stretch->watts[signal], run, cell, asked->anchor, asked->speed, length,
                      window + signal * length);
}

static float *fetch(gs_pool *pool, const gs_draws *draws, const request *requests, int64_t count) {
    GS_SCRATCH(scratch);
    const int64_t size = (1 + draws->plan.coding->appliances) * draws->plan.coding->window;
    int *ranks = GS_NEW(scratch, int, count);
    for (int64_t i = 0; i < count; i++)
        ranks[i] = gs_stretch_owner(draws->comm, draws->plan.houses, requests[i].stretch);
    const gs_route route = gs_route_plan(scratch, draws->comm, ranks, count);
    request *asked = gs_route_deliver(scratch, &route, requests, sizeof *asked);
    float *answers = gs_alloc(scratch, route.received * size, sizeof(float));
    for (int64_t i = 0; i < route.received; i++)
        cut(draws, &asked[i], answers + i * size);
    float *windows = gs_alloc(pool, count * size, sizeof(float));
    gs_route_answer(&route, answers, (size_t)size * sizeof(float), windows);
    return windows;
}

gs_windows_drawn gs_draw_windows(gs_pool *pool, const gs_draws *draws, int64_t first,
                                 int64_t count) {
    GS_SCRATCH(scratch);
    const gs_draw_plan *plan = &draws->plan;
    const double strength = draws->portion == GS_TRAINING_TIME ? plan->options->augment : 0;
    const uint64_t stream = gs_stream(plan->seed, "windows", draws->portion);
    gs_augmenter *augmenters = GS_NEW(scratch, gs_augmenter, count);
    request *requests = GS_NEW(scratch, request, 2 * count);
    for (int64_t i = 0; i < count; i++) {
        const int focus = draws->turns[(first + i) % draws->turn_count];
        augmenters[i] = (gs_augmenter){{gs_draw(stream, first + i)}, strength, plan->coding, focus};
        requests[2 * i] = draw_place(draws, focus, &augmenters[i].rng, plan->options->on_share);
        requests[2 * i].speed = gs_draw_own_speed(&augmenters[i]);
        requests[2 * i + 1] = draw_place(draws, focus, &augmenters[i].rng, 0);
        requests[2 * i + 1].speed = gs_draw_other_speed(&augmenters[i]);
    }
    float *pairs = fetch(scratch, draws, requests, 2 * count);
    gs_windows_drawn drawn = {.window = plan->coding->window, 1 + plan->coding->appliances};
    const int64_t size = drawn.signals * drawn.window;
    drawn.watts = gs_alloc_unset(pool, count * size, sizeof(float));
    for (int64_t i = 0; i < count; i++) {
        float *own = pairs + 2 * i * size;
        gs_augment(&augmenters[i], own, own + size);
        memcpy(drawn.watts + i * size, own, (size_t)size * sizeof *own);
    }
    return drawn;
}
