#include "mpi/nilm/known_time.h"

#include "mpi/comm/exchange.h"
#include "src/base/order.h"
#include "src/base/random.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCK_CELLS = 256 };
static const char NAME[] = "known_time";

// A row of the saved table, which is sorted.
typedef struct {
    int64_t hash, from, until;
} known_block;

enum { BLOCK_COLUMNS = sizeof(known_block) / sizeof(int64_t) };

// A span of time for each house.
typedef struct {
    int64_t *from, *until;
} spans;

static spans empty_spans(gs_pool *pool, const gs_houses *houses) {
    const spans self = {GS_NEW(pool, int64_t, houses->house_count),
                        GS_NEW(pool, int64_t, houses->house_count)};
    for (int64_t house = 0; house < houses->house_count; house++)
        self.from[house] = INT64_MAX;
    return self;
}

static void widen(spans self, int64_t house, int64_t from, int64_t until) {
    self.from[house] = gs_min(self.from[house], from);
    self.until[house] = gs_max(self.until[house], until);
}

static void unite(gs_comm *comm, const gs_houses *houses, spans self) {
    gs_min_i64(comm, self.from, houses->house_count);
    gs_max_i64(comm, self.until, houses->house_count);
}

static int64_t hash_block(const gs_stretch *stretch, int64_t first) {
    return (int64_t)gs_hash(stretch->watts[GS_MAINS] + first, sizeof(float[BLOCK_CELLS]),
                            (uint64_t)gs_cell_time(stretch, first));
}

// Returns whether the block has any cell that training or validation reads.
static bool add_learned_cells(spans learned, const gs_stretch *stretch, int64_t first) {
    bool any = false;
    for (int64_t cell = first; cell < gs_min(first + BLOCK_CELLS, stretch->bounds[GS_TEST_TIME]);
         cell++)
        if (gs_is_labelled(stretch, cell)) {
            widen(learned, stretch->house, gs_cell_time(stretch, cell),
                  gs_cell_time(stretch, cell + 1));
            any = true;
        }
    return any;
}

void gs_known_time_save(gs_comm *comm, const gs_houses *houses, gs_state *model) {
    GS_SCRATCH(scratch);
    const spans learned = empty_spans(scratch, houses);
    const int64_t most = houses->own_count * GS_OWN_CELLS / BLOCK_CELLS;
    known_block *own = GS_NEW(scratch, known_block, most);
    int64_t *house = GS_NEW(scratch, int64_t, most), count = 0, total;
    for (const gs_stretch *stretch = houses->own; stretch < houses->own + houses->own_count;
         stretch++)
        for (int64_t first = GS_MARGIN; first < GS_MARGIN + GS_OWN_CELLS; first += BLOCK_CELLS)
            if (add_learned_cells(learned, stretch, first)) {
                house[count] = stretch->house;
                own[count++].hash = hash_block(stretch, first);
            }
    unite(comm, houses, learned);
    for (int64_t i = 0; i < count; i++)
        own[i] = (known_block){own[i].hash, learned.from[house[i]], learned.until[house[i]]};
    known_block *all = gs_gather_all(scratch, comm, own, count, sizeof *own, &total);
    qsort(all, (size_t)total, sizeof *all, gs_rising_i64);
    gs_state_put(model, NAME, GS_I64, total, BLOCK_COLUMNS, all);
}

static spans recognise(gs_pool *pool, gs_comm *comm, const gs_state *table,
                       const gs_houses *houses) {
    const spans known = empty_spans(pool, houses);
    for (const gs_stretch *stretch = houses->own; stretch < houses->own + houses->own_count;
         stretch++)
        for (int64_t first = GS_MARGIN; first < GS_MARGIN + GS_OWN_CELLS; first += BLOCK_CELLS) {
            const int64_t hash = hash_block(stretch, first);
            const known_block *block =
                bsearch(&hash, table->data, (size_t)table->rows, sizeof *block, gs_rising_i64);
            if (block)
                widen(known, stretch->house, block->from, block->until);
        }
    unite(comm, houses, known);
    return known;
}

static bool is_within(spans self, const gs_stretch *stretch, int64_t cell) {
    const int64_t time = gs_cell_time(stretch, cell);
    return time >= self.from[stretch->house] && time < self.until[stretch->house];
}

gs_status gs_known_time_leave_out(gs_job *job, const gs_state *model, gs_houses *houses,
                                  gs_known_time *found) {
    GS_SCRATCH(scratch);
    *found = (gs_known_time){0};
    if (!gs_state_find(model, NAME))
        return GS_OK;
    const gs_state *table;
    GS_TRY(gs_state_get(model, NAME, GS_I64, GS_ANY, BLOCK_COLUMNS, &table, &job->error));
    const spans known = recognise(scratch, job->comm, table, houses);
    gs_stretch *const end = houses->own + houses->own_count;
    for (const gs_stretch *stretch = houses->own; stretch < end; stretch++)
        for (int64_t cell = GS_MARGIN; cell < GS_MARGIN + GS_OWN_CELLS; cell++)
            *(is_within(known, stretch, cell) ? &found->known : &found->unseen) +=
                gs_is_labelled(stretch, cell);
    *found = (gs_known_time){gs_total(job->comm, found->known), gs_total(job->comm, found->unseen)};
    for (gs_stretch *stretch = houses->own; found->unseen && stretch < end; stretch++)
        for (int64_t cell = 0; cell < GS_STRETCH_CELLS; cell++)
            for (int a = 0; is_within(known, stretch, cell) && a < stretch->appliances; a++)
                stretch->watts[GS_APPLIANCE + a][cell] = NAN;
    return GS_OK;
}
