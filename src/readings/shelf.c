#include "readings/shelf.h"

#include "base/numeric.h"

#include <string.h>

enum { BOX_READINGS = 31, BOXES_AT_ONCE = 1 << 14, LOOK_AHEAD = 16 };

typedef struct gs_shelf_box {
    gs_reading readings[BOX_READINGS];
    struct gs_shelf_box *earlier;
} __attribute__((aligned(64))) box;

typedef struct gs_shelf_slot {
    uint64_t key;
    box *latest;
    int32_t in_latest;
    bool taken;
    uint32_t position; // among the meters
    uint32_t boxes;
} slot;

gs_shelf *gs_shelf_create(gs_pool *pool) {
    gs_shelf *shelf = GS_NEW(pool, gs_shelf, 1);
    *shelf = (gs_shelf){.pool = pool, .slots = GS_NEW(pool, slot, 64), .slot_count = 64};
    return shelf;
}

// A key's high bits choose its rank, so the low ones choose the slot.
static slot *home_of(const gs_shelf *shelf, uint64_t key) {
    return &shelf->slots[key & (uint64_t)(shelf->slot_count - 1)];
}

// The key's slot, or the vacant one where it belongs.
static slot *slot_of(const gs_shelf *shelf, uint64_t key) {
    slot *at = home_of(shelf, key);
    while (at->key != key && at->taken)
        at = at + 1 < shelf->slots + shelf->slot_count ? at + 1 : shelf->slots;
    return at;
}

static void grow_table(gs_shelf *shelf) {
    slot *old = shelf->slots, *end = old + shelf->slot_count;
    shelf->slots = GS_NEW(shelf->pool, slot, shelf->slot_count *= 2);
    for (const slot *at = old; at < end; at++)
        if (at->taken)
            *slot_of(shelf, at->key) = *at;
    gs_release(old);
}

void gs_shelf_add_meter(gs_shelf *shelf, const gs_meter *meter) {
    if (3 * shelf->count > shelf->slot_count)
        grow_table(shelf);
    slot *at = slot_of(shelf, meter->key);
    if (!at->taken) {
        *at = (slot){meter->key, NULL, BOX_READINGS, true, (uint32_t)shelf->count++};
        shelf->meters = gs_reserve(shelf->pool, shelf->meters, &shelf->meter_capacity, shelf->count,
                                   sizeof *meter);
        shelf->meters[at->position] = *meter;
    }
    gs_meter *known = &shelf->meters[at->position];
    known->label = (int8_t)gs_max(known->label, meter->label);
    known->area = meter->area > known->area ? meter->area : known->area;
}

static void add_box(gs_shelf *shelf, slot *at) {
    if (!shelf->spare_count)
        shelf->spare_boxes = GS_NEW(shelf->pool, box, shelf->spare_count = BOXES_AT_ONCE);
    box *added = shelf->spare_boxes++;
    shelf->spare_count--;
    added->earlier = at->latest;
    at->latest = added;
    at->in_latest = 0;
    at->boxes++;
}

void gs_shelf_add_readings(gs_shelf *shelf, const gs_keyed_reading *readings, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(home_of(shelf, readings[gs_min(i + LOOK_AHEAD, count - 1)].key));
        slot *at = slot_of(shelf, readings[i].key);
        if (at->in_latest == BOX_READINGS)
            add_box(shelf, at);
        at->latest->readings[at->in_latest++] = readings[i].reading;
    }
    shelf->readings += count;
}

static int64_t readings_in(const slot *at) {
    return at->boxes ? ((int64_t)at->boxes - 1) * BOX_READINGS + at->in_latest : 0;
}

int64_t gs_shelf_longest(const gs_shelf *shelf) {
    int64_t longest = 0;
    for (int64_t i = 0; i < shelf->slot_count; i++)
        longest = gs_max(longest, readings_in(&shelf->slots[i]));
    return longest;
}

int64_t gs_shelf_copy(const gs_shelf *shelf, int64_t position, gs_reading *readings) {
    const slot *at = slot_of(shelf, shelf->meters[position].key);
    int64_t left = readings_in(at), size = at->in_latest;
    for (const box *from = at->latest; from; from = from->earlier, size = BOX_READINGS)
        memcpy(readings + (left -= size), from->readings, (size_t)size * sizeof *readings);
    return readings_in(at);
}
