// Neighbouring meters share a drawer, and their readings lie in it as they came. So few places are
// written to at a time, in whatever order the rows are, and a drawer is sorted within the cache.
#include "src/readings/buckets.h"

#include "src/base/numeric.h"
#include "src/readings/error_codes.h"
#include "src/readings/key_map.h"

#include <string.h>

enum { DRAWER_METERS = 64, BOX_BYTES = 9 * 17 * 53, FEWEST_BOXES = 16, MOST_BOXES = 1 << 12 };

// Most readings have no offset or count, and need no more than a float.
typedef struct __attribute__((packed)) {
    float value;
    uint32_t time;
    uint8_t meter; // within the drawer
} brief_item;

typedef struct __attribute__((packed)) {
    gs_reading reading;
    uint8_t meter;
} full_item;

_Static_assert(BOX_BYTES % sizeof(brief_item) == 0 && BOX_BYTES % sizeof(full_item) == 0,
               "either kind of item fills a box");

typedef struct box {
    char items[BOX_BYTES];
    struct box *earlier;
} box;

// Boxes of one kind of item. All but the latest are full.
typedef struct {
    char *next, *end; // of the room in the latest box
} pile;

typedef struct {
    pile brief, full;
} drawer;

struct gs_reading_buckets {
    gs_pool *pool;
    bool exact;
    gs_key_map positions;
    gs_meter *meters;
    drawer *drawers;
    int64_t count, meter_capacity, drawer_capacity;
    box *spare_boxes;
    int64_t spare_count, box_count;

    int64_t sorted_drawer; // or -1
    gs_reading *sorted;
    int64_t sorted_capacity, starts[DRAWER_METERS + 1];

    int64_t laid_drawer; // or -1
    bool laid_well;
    uint32_t *rows; // [DRAWER_METERS][steps], as the bits of floats
};

gs_reading_buckets *gs_buckets_create(gs_pool *pool, bool exact) {
    gs_reading_buckets *shelf = GS_NEW(pool, gs_reading_buckets, 1);
    *shelf = (gs_reading_buckets){pool, exact, gs_key_map_create(pool), .sorted_drawer = -1,
                                  .laid_drawer = -1};
    return shelf;
}

static uint64_t add_new_meter(gs_reading_buckets *shelf, const gs_meter *meter) {
    const int64_t position = shelf->count++;
    gs_key_map_add(&shelf->positions, meter->key, (uint64_t)position);
    shelf->meters =
        gs_reserve(shelf->pool, shelf->meters, &shelf->meter_capacity, shelf->count, sizeof *meter);
    shelf->meters[position] = *meter;
    shelf->drawers = gs_reserve(shelf->pool, shelf->drawers, &shelf->drawer_capacity,
                                position / DRAWER_METERS + 1, sizeof(drawer));
    if (position % DRAWER_METERS == 0)
        shelf->drawers[position / DRAWER_METERS] = (drawer){0};
    return (uint64_t)position;
}

uint32_t gs_buckets_add_meter(gs_reading_buckets *shelf, const gs_meter *meter) {
    uint64_t position;
    if (!gs_key_map_get(&shelf->positions, meter->key, &position))
        position = add_new_meter(shelf, meter);
    gs_meter *known = &shelf->meters[position];
    known->label = (int8_t)gs_max(known->label, meter->label);
    known->area = meter->area > known->area ? meter->area : known->area;
    return (uint32_t)position;
}

static box *latest_box(const pile *of) {
    return of->end ? (box *)(of->end - BOX_BYTES) : NULL;
}

__attribute__((noinline)) static void add_box(gs_reading_buckets *shelf, pile *to) {
    if (!shelf->spare_count) {
        shelf->spare_count = gs_clamp(4 * shelf->box_count, FEWEST_BOXES, MOST_BOXES);
        shelf->spare_boxes = GS_NEW(shelf->pool, box, shelf->spare_count);
        shelf->box_count += shelf->spare_count;
    }
    box *added = shelf->spare_boxes++;
    shelf->spare_count--;
    added->earlier = latest_box(to);
    *to = (pile){added->items, added->items + BOX_BYTES};
}

GS_INLINE void *room_in(gs_reading_buckets *shelf, pile *to, size_t size) {
    if (__builtin_expect(to->next == to->end, false))
        add_box(shelf, to);
    __builtin_prefetch(to->next + 128, 1);
    return (to->next += size) - size;
}

void gs_buckets_add_readings(gs_reading_buckets *shelf, const uint32_t *positions,
                             const gs_reading *readings, int64_t count) {
    drawer *const drawers = shelf->drawers;
    const bool all_exact = shelf->exact;
    for (int64_t i = 0; i < count; i++) {
        drawer *to = &drawers[positions[i] / DRAWER_METERS];
        const uint8_t meter = positions[i] % DRAWER_METERS;
        gs_reading reading = readings[i];
        const bool exact = all_exact || gs_float_rounds_code((float)reading.value);
        if (!exact && !reading.offset && !reading.count) {
            *(brief_item *)room_in(shelf, &to->brief, sizeof(brief_item)) =
                (brief_item){(float)reading.value, reading.time, meter};
            continue;
        }
        reading.value = exact ? reading.value : (float)reading.value;
        *(full_item *)room_in(shelf, &to->full, sizeof(full_item)) = (full_item){reading, meter};
    }
}

const gs_meter *gs_buckets_meters(const gs_reading_buckets *shelf, int64_t *count) {
    *count = shelf->count;
    return shelf->meters;
}

static const char *end_of_items(const pile *of, const box *in) {
    return in == latest_box(of) ? of->next : in->items + BOX_BYTES;
}

// Boxes lie scattered, so the next one is fetched while this one is read.
GS_INLINE void prefetch_earlier(const box *in, const void *item) {
    __builtin_prefetch((in->earlier ? in->earlier : in)->items + ((const char *)item - in->items));
}

// Either kind of item ends with its meter.
GS_INLINE void count_items(const pile *of, size_t size, int64_t *counts) {
    for (const box *in = latest_box(of); in; in = in->earlier)
        for (const char *at = in->items, *end = end_of_items(of, in); at < end; at += size) {
            prefetch_earlier(in, at);
            counts[(uint8_t)at[size - 1]]++;
        }
}

GS_INLINE void deal_items(const pile *of, size_t size, gs_reading **ends) {
    for (const box *in = latest_box(of); in; in = in->earlier)
        for (const char *at = in->items, *end = end_of_items(of, in); at < end; at += size) {
            const brief_item *brief = (const brief_item *)at;
            *ends[(uint8_t)at[size - 1]]++ = size == sizeof *brief
                                                 ? (gs_reading){brief->value, brief->time}
                                                 : ((const full_item *)at)->reading;
        }
}

static void sort_drawer(gs_reading_buckets *shelf, const drawer *from) {
    int64_t counts[DRAWER_METERS] = {0};
    count_items(&from->brief, sizeof(brief_item), counts);
    count_items(&from->full, sizeof(full_item), counts);
    for (int meter = 0; meter < DRAWER_METERS; meter++)
        shelf->starts[meter + 1] = shelf->starts[meter] + counts[meter];
    shelf->sorted = gs_reserve(shelf->pool, shelf->sorted, &shelf->sorted_capacity,
                               shelf->starts[DRAWER_METERS], sizeof(gs_reading));
    gs_reading *ends[DRAWER_METERS];
    for (int meter = 0; meter < DRAWER_METERS; meter++)
        ends[meter] = shelf->sorted + shelf->starts[meter];
    deal_items(&from->brief, sizeof(brief_item), ends);
    deal_items(&from->full, sizeof(full_item), ends);
}

const gs_reading *gs_buckets_readings(gs_reading_buckets *shelf, int64_t position, int64_t *count) {
    if (shelf->sorted_drawer != position / DRAWER_METERS)
        sort_drawer(shelf, &shelf->drawers[shelf->sorted_drawer = position / DRAWER_METERS]);
    const int64_t *start = &shelf->starts[position % DRAWER_METERS];
    *count = start[1] - start[0];
    return shelf->sorted + start[0];
}

// False if two readings share a step.
static bool lay_out_drawer(gs_reading_buckets *shelf, const pile *of, const gs_columns *grid) {
    const gs_step_finder finder = gs_step_finder_of(grid);
    const int64_t steps = grid->steps, cells = gs_min(DRAWER_METERS, shelf->count) * steps;
    shelf->rows = shelf->rows ? shelf->rows : GS_NEW(shelf->pool, uint32_t, cells);
    // All bits set make a NaN, and no reading is that one.
    uint32_t *const rows = memset(shelf->rows, 0xff, (size_t)cells * sizeof *rows);
    uint32_t vacant = UINT32_MAX;
    for (const box *in = latest_box(of); in; in = in->earlier) {
        const brief_item *end = (const brief_item *)end_of_items(of, in);
        for (const brief_item *item = (const brief_item *)in->items; item < end; item++) {
            prefetch_earlier(in, item);
            uint32_t *cell = &rows[item->meter * steps + gs_find_step(finder, item->time)];
            vacant &= *cell;
            memcpy(cell, (const char *)item + offsetof(brief_item, value), sizeof *cell);
        }
    }
    return vacant == UINT32_MAX;
}

bool gs_buckets_lay_out(gs_reading_buckets *shelf, int64_t position, const gs_columns *grid,
                        float *row) {
    const drawer *from = &shelf->drawers[position / DRAWER_METERS];
    if (from->full.end || grid->kind != GS_STEP_SECONDS)
        return false;
    if (shelf->laid_drawer != position / DRAWER_METERS)
        shelf->laid_well = lay_out_drawer(shelf, &from->brief, grid);
    shelf->laid_drawer = position / DRAWER_METERS;
    memcpy(row, shelf->rows + position % DRAWER_METERS * grid->steps,
           (size_t)grid->steps * sizeof *row);
    return shelf->laid_well;
}
