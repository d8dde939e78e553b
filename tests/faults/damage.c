// Linked into the probed program. GRIDSIFT_DAMAGE=SEED damages one part of every model or
// checkpoint after its checksum has been verified, as a file from a faulty writer would be.
#include "base/numeric.h"
#include "base/random.h"
#include "probe.h"
#include "store/state_file.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    gs_state *parent, *node;
    uint64_t lowest_draw;
} choice;

// A part's chance follows from its name, so that parts which occur once are hit as often as the
// rest.
static void choose_part(gs_state *parent, uint64_t stream, gs_rng *rng, choice *chosen) {
    for (gs_state *node = parent->first_child; node; node = node->next) {
        const uint64_t draw =
            gs_draw(stream, gs_hash_text(node->name)) >> 8 << 8 | gs_next(rng) >> 56;
        if (!node->sharded && draw <= chosen->lowest_draw)
            *chosen = (choice){parent, node, draw};
        if (strcmp(node->name, "identity") != 0)
            choose_part(node, stream, rng, chosen);
    }
}

static void change_a_value(gs_state *array, gs_rng *rng) {
    const int64_t count = array->rows * array->columns;
    const int64_t at = gs_below(gs_next(rng), gs_next(rng) & 1 ? count : gs_min(count, 3));
    const size_t size = gs_type_size(array->type);
    int64_t old = 0;
    memcpy(&old, (char *)array->data + at * size, size);
    const int64_t wholes[] = {-1,      0,   1,       at,        old + 1,
                              old - 1, 255, 1 << 20, INT32_MAX, INT64_MAX / 2};
    const double reals[] = {NAN, INFINITY, -1, 0, 1e30, -1e30};
    const double real = reals[gs_below(gs_next(rng), GS_COUNT(reals))];
    if (array->type == GS_F32)
        ((float *)array->data)[at] = (float)real;
    else if (array->type == GS_F64)
        ((double *)array->data)[at] = real;
    else
        memcpy((char *)array->data + at * size, &wholes[gs_below(gs_next(rng), GS_COUNT(wholes))],
               size);
}

// Keeps as much of the content as fits.
static void reshape(choice part, gs_type type, int64_t rows, int64_t columns) {
    GS_SCRATCH(scratch);
    const gs_state *old = gs_state_copy(gs_state_create(scratch), part.node->name, part.node);
    gs_state *array = gs_state_put(part.parent, old->name, type, rows, columns, NULL);
    memcpy(array->data, old->data,
           (size_t)gs_min(rows * columns * (int64_t)gs_type_size(type),
                          old->rows * old->columns * (int64_t)gs_type_size(old->type)));
}

static void damage(gs_state *state, uint64_t seed) {
    gs_rng rng = {.stream = gs_stream(seed, "damage", 0)};
    choice part = {.lowest_draw = UINT64_MAX};
    choose_part(state, gs_stream(seed, "part", 0), &rng, &part);
    const gs_state *node = part.node;
    if (!node)
        return;
    const int64_t kind = gs_below(gs_next(&rng), node->rows ? 12 : 2), rows = node->rows;
    fprintf(stderr, "damage of kind %d to %s/%s\n", (int)kind, part.parent->name, node->name);
    if (kind == 0)
        gs_state_remove(part.parent, node->name);
    else if (kind == 1)
        reshape(part, (gs_type)(GS_CHAR + gs_below(gs_next(&rng), GS_F64)), rows,
                gs_max(1, node->columns));
    else if (kind <= 4)
        reshape(part, node->type, kind == 2 ? 0 : kind == 3 ? rows - 1 : 2 * rows, node->columns);
    else if (kind == 5)
        reshape(part, node->type, rows, node->columns + 1);
    else
        change_a_value(part.node, &rng);
}

PROBE(gs_status, gs_state_read,
      (gs_job * job, gs_pool *pool, const char *path, const char *kind, gs_state **state)) {
    GS_TRY(real_gs_state_read(job, pool, path, kind, state));
    const char *seed = getenv("GRIDSIFT_DAMAGE");
    if (seed)
        damage(*state, strtoull(seed, NULL, 10));
    return GS_OK;
}
