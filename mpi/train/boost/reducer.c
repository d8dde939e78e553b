#include "mpi/train/boost/reducer.h"

#include "mpi/comm/node.h"
#include "src/base/numeric.h"
#include "src/tree/panel_parts.h"

#include <string.h>

enum { PART_TAG = 1, PARENT_TAG };
// With this many panels for each rank, fixed owners have nearly equal work.
enum { PLENTY_OF_PANELS = 4 };

// A rank's area of the board. Build n has its parts in lines [first[n], first[n + 1]).
typedef struct {
    int32_t first[GS_MOST_REDUCED_NODES + 1];
    _Alignas(64) gs_panel_line lines[];
} area;

typedef struct {
    const gs_histogram_reducer *reducer;
    const gs_histogram_build *builds;
    int count;
    gs_panel_line *next_out;
} step;

gs_histogram_reducer gs_histogram_reducer_create(gs_pool *pool, gs_comm *comm, int64_t panels,
                                                 int64_t lines, int64_t most_builds) {
    const int64_t panel_bytes = lines * (int64_t)sizeof(gs_panel_line);
    gs_histogram_reducer reducer = {
        .comm = comm,
        .panels = panels,
        .lines = lines,
        .own_panels = gs_ceil_div(panels, comm->size),
        .owners_change = comm->size > 2 && panels < PLENTY_OF_PANELS * comm->size,
        .sum = gs_alloc_unset(pool, comm->size == 1 ? panels : 1, panel_bytes)};
    if (comm->size == 1)
        return reducer;
    const int64_t all = most_builds * panels;
    const int64_t owned =
        reducer.owners_change ? gs_ceil_div(all, comm->size) : most_builds * reducer.own_panels;
    reducer.board = gs_board_open(comm, (int64_t)sizeof(area) + all * panel_bytes);
    const gs_topology *topology = reducer.board.topology;
    const int64_t merged = topology->nodes > 1 ? gs_ceil_div(all, topology->node->size) : 0;
    reducer.mail = gs_copy(pool, &(gs_mail){pool, comm}, 1, sizeof(gs_mail));
    reducer.outbox = gs_alloc_unset(pool, merged + most_builds * reducer.own_panels, panel_bytes);
    reducer.inbox = gs_alloc_unset(pool, owned * (topology->nodes - 1), panel_bytes);
    reducer.parts = GS_NEW(pool, gs_panel_line *, topology->node->size + topology->nodes);
    return reducer;
}

// The owners are taken from the nodes in turn, so that all links carry the same.
static int owner_of(const gs_histogram_reducer *reducer, int number, int64_t p) {
    const int64_t turn = (reducer->owners_change ? number * reducer->panels : 0) + p;
    return reducer->board.topology->in_turn[turn % reducer->comm->size];
}

// The rank that merges the panel on a node other than its owner's.
static int merger_of(const gs_histogram_reducer *reducer, int node, int number, int64_t p) {
    const gs_topology *topology = reducer->board.topology;
    const int first = topology->first[node], size = topology->first[node + 1] - first;
    return topology->ranks[first + size - 1 - (number * reducer->panels + p) % size];
}

static int64_t panel_bytes_of(const gs_histogram_reducer *reducer) {
    return reducer->lines * (int64_t)sizeof(gs_panel_line);
}

static gs_panel_line *parent_panel(const step *now, int number, int64_t p) {
    return now->builds[number].parent + gs_own_panel(now->reducer, p) * now->reducer->lines;
}

// The rank that holds the panel to subtract from, or -1 if it is already with its owner.
static int earlier_owner(const step *now, int number, int64_t p) {
    const gs_histogram_build *build = &now->builds[number];
    const int holder = build->parent ? owner_of(now->reducer, build->parent_number, p) : -1;
    return holder == owner_of(now->reducer, number, p) ? -1 : holder;
}

static void send_next(step *now, int64_t bytes, int to, int tag) {
    gs_mail_send(now->reducer->mail, now->next_out, bytes, to, tag);
    now->next_out += bytes / (int64_t)sizeof(gs_panel_line);
}

// They are copied first, since another panel may arrive in the place of one that leaves.
static void send_parents(step *now) {
    const gs_histogram_reducer *reducer = now->reducer;
    for (int n = 0; n < now->count && reducer->owners_change; n++)
        for (int64_t p = 0; p < reducer->panels; p++)
            if (earlier_owner(now, n, p) == reducer->comm->rank) {
                memcpy(now->next_out, parent_panel(now, n, p), panel_bytes_of(reducer));
                send_next(now, panel_bytes_of(reducer), owner_of(reducer, n, p), PARENT_TAG);
            }
}

static void expect_own_panels(const step *now) {
    const gs_histogram_reducer *reducer = now->reducer;
    const gs_topology *topology = reducer->board.topology;
    gs_panel_line *next = reducer->inbox;
    for (int n = 0; n < now->count; n++)
        for (int64_t p = 0; p < reducer->panels; p++) {
            if (owner_of(reducer, n, p) != reducer->comm->rank)
                continue;
            if (earlier_owner(now, n, p) >= 0)
                gs_mail_expect(reducer->mail, parent_panel(now, n, p), panel_bytes_of(reducer),
                               earlier_owner(now, n, p), PARENT_TAG);
            for (int other = 1; other < topology->nodes; other++, next += reducer->lines)
                gs_mail_expect(
                    reducer->mail, next, panel_bytes_of(reducer),
                    merger_of(reducer, (topology->own_node + other) % topology->nodes, n, p),
                    PART_TAG);
        }
}

static void publish_parts(const step *now, const gs_histogram_plan *plan) {
    gs_comm *node = now->reducer->board.topology->node;
    area *own = gs_board_area(&now->reducer->board, node->rank);
    own->first[0] = 0;
    for (int n = 0; n < now->count; n++) {
        const int64_t lines = gs_write_parts(plan, now->builds[n].entries, now->builds[n].count,
                                             own->lines + own->first[n]);
        own->first[n + 1] = own->first[n] + (int32_t)(lines * plan->panels);
    }
    gs_node_publish(node);
}

// Points `parts` at the node's parts of the panel, and returns how many they are.
static int find_parts(const gs_histogram_reducer *reducer, int number, int64_t p) {
    const int count = reducer->board.topology->node->size;
    for (int place = 0; place < count; place++) {
        area *theirs = gs_board_area(&reducer->board, place);
        const int32_t *first = &theirs->first[number];
        reducer->parts[place] =
            theirs->lines + first[0] + (first[1] - first[0]) / (int32_t)reducer->panels * p;
    }
    return count;
}

// Each panel leaves as soon as it is merged, and travels while the next ones are.
static void send_merged_parts(step *now) {
    const gs_histogram_reducer *reducer = now->reducer;
    const gs_topology *topology = reducer->board.topology;
    for (int n = 0; n < now->count && topology->nodes > 1; n++)
        for (int64_t p = 0; p < reducer->panels; p++) {
            const int owner = owner_of(reducer, n, p);
            if (topology->node_of[owner] == topology->own_node ||
                merger_of(reducer, topology->own_node, n, p) != reducer->comm->rank)
                continue;
            gs_merge_parts(reducer->parts, find_parts(reducer, n, p), reducer->lines,
                           now->next_out);
            send_next(now, gs_part_bytes(now->next_out, reducer->lines), owner, PART_TAG);
        }
}

// `message` is the number of the first that expect_own_panels asked for.
static void visit_own_panels(const step *now, int64_t message, gs_panel_visitor visitor) {
    const gs_histogram_reducer *reducer = now->reducer;
    const int others = reducer->board.topology->nodes - 1;
    gs_panel_line *next = reducer->inbox;
    for (int n = 0; n < now->count; n++)
        for (int64_t p = 0; p < reducer->panels; p++) {
            if (owner_of(reducer, n, p) != reducer->comm->rank)
                continue;
            memset(reducer->sum, 0, panel_bytes_of(reducer));
            gs_add_parts(reducer->parts, find_parts(reducer, n, p), reducer->lines, reducer->sum);
            const int64_t end = message + others + (earlier_owner(now, n, p) >= 0);
            gs_mail_wait(reducer->mail, message, end);
            message = end;
            for (int other = 0; other < others; other++, next += reducer->lines)
                reducer->parts[other] = next;
            gs_add_parts(reducer->parts, others, reducer->lines, reducer->sum);
            visitor.visit(visitor.self, n, p, reducer->sum);
        }
}

// One rank has all the rows, so it can visit each span of panels while that is still in the cache.
static void build_alone(const gs_histogram_reducer *reducer, const gs_histogram_plan *plan,
                        const gs_histogram_build *build, int number, gs_panel_visitor visitor) {
    const int64_t span = plan->rows->bundled ? plan->panels : GS_SPAN_PANELS;
    for (int64_t first = 0; first < plan->panels; first += span) {
        const gs_histogram_plan part =
            plan->rows->bundled ? *plan
                                : gs_plan_part(plan, first, gs_min(span, plan->panels - first));
        gs_build_histogram(&part, build->entries, build->count, reducer->sum, reducer->lines);
        for (int64_t p = 0; p < part.panels; p++)
            visitor.visit(visitor.self, number, first + p, reducer->sum + p * reducer->lines);
    }
}

void gs_reduce_histograms(const gs_histogram_reducer *reducer, const gs_histogram_plan *plan,
                          const gs_histogram_build *builds, int count, gs_panel_visitor visitor) {
    if (reducer->comm->size == 1) {
        for (int n = 0; n < count; n++)
            build_alone(reducer, plan, &builds[n], n, visitor);
        return;
    }
    step now = {reducer, builds, count, reducer->outbox};
    send_parents(&now);
    const int64_t first_expected = reducer->mail->count;
    expect_own_panels(&now);
    publish_parts(&now, plan);
    send_merged_parts(&now);
    visit_own_panels(&now, first_expected, visitor);
    gs_mail_finish(reducer->mail);
}
