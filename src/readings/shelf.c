#include "readings/shelf.h"

#include "base/numeric.h"

#include <string.h>

enum { BOX_BYTES = 496, BOXES_AT_ONCE = 1 << 13, LOOK_AHEAD = 16 };

// A reading without an offset or a count.
typedef struct {
    float value;
    uint32_t time;
} brief_reading;

typedef struct gs_shelf_box {
    struct gs_shelf_box *earlier;
    int32_t earlier_count;
    bool brief;
    union {
        brief_reading briefs[BOX_BYTES / sizeof(brief_reading)];
        gs_reading readings[BOX_BYTES / sizeof(gs_reading)];
    };
} box;

// Knows the state of the meter's latest box, so that adding a reading reads nothing else.
typedef struct gs_shelf_slot {
    uint64_t key;
    box *latest;
    int64_t readings;
    uint32_t position; // among the meters
    uint8_t in_latest, room;
    bool brief, taken;
} slot;

gs_shelf *gs_shelf_create(gs_pool *pool, bool exact) {
    gs_shelf *shelf = GS_NEW(pool, gs_shelf, 1);
    *shelf =
        (gs_shelf){.pool = pool, .exact = exact, .slots = GS_NEW(pool, slot, 64), .slot_count = 64};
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
        *at = (slot){meter->key, .position = (uint32_t)shelf->count++, .brief = !shelf->exact,
                     .taken = true};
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
    added->earlier_count = at->in_latest;
    added->brief = at->brief;
    at->latest = added;
    at->in_latest = 0;
    at->room = at->brief ? GS_COUNT(added->briefs) : GS_COUNT(added->readings);
}

static void add_reading(gs_shelf *shelf, slot *at, gs_reading reading) {
    if (at->brief && (reading.offset | reading.count)) {
        at->brief = false;
        add_box(shelf, at);
    }
    if (at->in_latest == at->room)
        add_box(shelf, at);
    at->readings++;
    if (at->brief) {
        at->latest->briefs[at->in_latest++] = (brief_reading){(float)reading.value, reading.time};
        return;
    }
    reading.value = shelf->exact ? reading.value : (float)reading.value;
    at->latest->readings[at->in_latest++] = reading;
}

// Takes the leading readings that are brief, are this meter's and fit its box. Returns how many.
static int64_t add_brief_readings(slot *at, const gs_keyed_reading *readings, int64_t count) {
    const int64_t most = at->brief ? gs_min(count, at->room - at->in_latest) : 0;
    int64_t i = 0;
    for (; i < most && readings[i].key == at->key; i++) {
        const gs_reading *reading = &readings[i].reading;
        if (reading->offset | reading->count)
            break;
        at->latest->briefs[at->in_latest + i] =
            (brief_reading){(float)reading->value, reading->time};
    }
    at->in_latest += i;
    at->readings += i;
    return i;
}

void gs_shelf_add_readings(gs_shelf *shelf, const gs_keyed_reading *readings, int64_t count) {
    for (int64_t i = 0; i < count;) {
        __builtin_prefetch(home_of(shelf, readings[gs_min(i + LOOK_AHEAD, count - 1)].key));
        slot *at = slot_of(shelf, readings[i].key);
        add_reading(shelf, at, readings[i++].reading);
        if (i < count && readings[i].key == at->key)
            i += add_brief_readings(at, readings + i, count - i);
    }
    shelf->readings += count;
}

int64_t gs_shelf_longest(const gs_shelf *shelf) {
    int64_t longest = 0;
    for (int64_t i = 0; i < shelf->slot_count; i++)
        longest = gs_max(longest, shelf->slots[i].readings);
    return longest;
}

static void unpack(const box *from, int64_t count, gs_reading *readings) {
    for (size_t byte = 0; byte < sizeof(box) && from->earlier; byte += 64)
        __builtin_prefetch((const char *)from->earlier + byte);
    if (!from->brief)
        memcpy(readings, from->readings, (size_t)count * sizeof *readings);
    for (int64_t i = 0; from->brief && i < count; i++)
        readings[i] = (gs_reading){from->briefs[i].value, from->briefs[i].time};
}

int64_t gs_shelf_copy(const gs_shelf *shelf, int64_t position, gs_reading *readings) {
    const slot *at = slot_of(shelf, shelf->meters[position].key);
    int64_t left = at->readings, count = at->in_latest;
    for (const box *from = at->latest; from; count = from->earlier_count, from = from->earlier)
        unpack(from, count, readings + (left -= count));
    return at->readings;
}
