// A bucket holds the readings of 64 neighbouring meters, in the order in which they came, in two
// piles. So few places are written to at a time, whatever the order of the rows. When a meter is
// asked for, its whole bucket is sorted by meter, which fits in the cache.
#include "src/readings/buckets.h"

#include "src/base/numeric.h"
#include "src/readings/error_codes.h"

#include <string.h>

enum { BUCKET_METERS = 64 };
enum { BRIEF, FULL, PILES_A_BUCKET };

// Most readings have the usual form, and need no more than a float.
typedef struct __attribute__((packed)) {
    float value;
    uint32_t time;
    uint8_t meter; // within the bucket
} brief_item;

typedef struct __attribute__((packed)) {
    gs_reading reading;
    uint8_t meter;
} full_item;

_Static_assert(GS_CHUNK_BYTES % sizeof(brief_item) == 0 && GS_CHUNK_BYTES % sizeof(full_item) == 0,
               "either kind of item fills a chunk");

struct gs_reading_buckets {
    gs_pool *pool;
    bool exact;
    int64_t usual_form; // -1 until there is a reading
    gs_key_map positions;
    gs_meter *meters;
    int64_t count, meter_capacity;
    gs_piles piles;
    gs_pile_copy copies[PILES_A_BUCKET];

    int64_t sorted_bucket; // or -1
    gs_reading *sorted;
    int64_t sorted_capacity, starts[BUCKET_METERS + 1];

    int64_t laid_bucket; // or -1
    bool laid_well;
    uint32_t *rows; // [BUCKET_METERS][steps], as the bits of floats
};

gs_reading_buckets *gs_buckets_create(gs_pool *pool, bool exact, gs_spill spill) {
    gs_reading_buckets *buckets = GS_NEW(pool, gs_reading_buckets, 1);
    *buckets = (gs_reading_buckets){.pool = pool,
                                    .exact = exact,
                                    .usual_form = -1,
                                    .positions = gs_key_map_create(pool),
                                    .piles = gs_piles_create(pool, spill),
                                    .sorted_bucket = -1,
                                    .laid_bucket = -1};
    return buckets;
}

static uint64_t add_new_meter(gs_reading_buckets *buckets, const gs_meter *meter) {
    const int64_t position = buckets->count++;
    gs_key_map_add(&buckets->positions, meter->key, (uint64_t)position);
    buckets->meters = gs_reserve(buckets->pool, buckets->meters, &buckets->meter_capacity,
                                 buckets->count, sizeof *meter);
    buckets->meters[position] = *meter;
    gs_piles_extend(&buckets->piles, (position / BUCKET_METERS + 1) * PILES_A_BUCKET);
    return (uint64_t)position;
}

uint32_t gs_buckets_add_meter(gs_reading_buckets *buckets, const gs_meter *meter) {
    uint64_t position;
    if (!gs_key_map_get(&buckets->positions, meter->key, &position))
        position = add_new_meter(buckets, meter);
    gs_meter *known = &buckets->meters[position];
    known->label = (int8_t)gs_max(known->label, meter->label);
    known->area = meter->area > known->area ? meter->area : known->area;
    return (uint32_t)position;
}

void gs_buckets_add_readings(gs_reading_buckets *buckets, const uint32_t *positions,
                             const gs_reading *readings, int64_t count) {
    gs_piles *const piles = &buckets->piles;
    gs_pile *const all = piles->all;
    const bool all_exact = buckets->exact;
    if (count && buckets->usual_form < 0)
        buckets->usual_form = readings->form;
    const uint32_t usual_form = (uint32_t)buckets->usual_form;
    for (int64_t i = 0; i < count; i++) {
        gs_pile *to = &all[(size_t)(positions[i] / BUCKET_METERS) * PILES_A_BUCKET];
        const uint8_t meter = positions[i] % BUCKET_METERS;
        gs_reading reading = readings[i];
        const bool exact = all_exact || gs_float_rounds_code((float)reading.value);
        if (!exact && reading.form == usual_form) {
            *(brief_item *)gs_pile_room(piles, &to[BRIEF], sizeof(brief_item)) =
                (brief_item){(float)reading.value, reading.time, meter};
            continue;
        }
        reading.value = exact ? reading.value : (float)reading.value;
        *(full_item *)gs_pile_room(piles, &to[FULL], sizeof(full_item)) =
            (full_item){reading, meter};
    }
}

const gs_meter *gs_buckets_meters(const gs_reading_buckets *buckets, int64_t *count) {
    *count = buckets->count;
    return buckets->meters;
}

gs_piles *gs_buckets_piles(gs_reading_buckets *buckets) {
    return &buckets->piles;
}

static const gs_pile_copy *read_pile(gs_reading_buckets *buckets, int64_t bucket, int kind) {
    gs_pile_read(&buckets->piles, bucket * PILES_A_BUCKET + kind, &buckets->copies[kind]);
    return &buckets->copies[kind];
}

// Either kind of item ends with its meter.
GS_INLINE void count_items(const gs_pile_copy *of, size_t size, int64_t *counts) {
    for (const char *at = of->bytes, *end = at + of->size; at < end; at += size)
        counts[(uint8_t)at[size - 1]]++;
}

GS_INLINE void deal_items(const gs_pile_copy *of, size_t size, uint32_t usual_form,
                          gs_reading **next) {
    for (const char *at = of->bytes, *end = at + of->size; at < end; at += size) {
        const brief_item *brief = (const brief_item *)at;
        *next[(uint8_t)at[size - 1]]++ = size == sizeof *brief
                                             ? (gs_reading){brief->value, brief->time, usual_form}
                                             : ((const full_item *)at)->reading;
    }
}

uint32_t gs_buckets_usual_form(const gs_reading_buckets *buckets) {
    return (uint32_t)gs_max(0, buckets->usual_form);
}

static void sort_bucket(gs_reading_buckets *buckets, int64_t bucket) {
    const gs_pile_copy *brief = read_pile(buckets, bucket, BRIEF),
                       *full = read_pile(buckets, bucket, FULL);
    int64_t counts[BUCKET_METERS] = {0};
    count_items(brief, sizeof(brief_item), counts);
    count_items(full, sizeof(full_item), counts);
    for (int meter = 0; meter < BUCKET_METERS; meter++)
        buckets->starts[meter + 1] = buckets->starts[meter] + counts[meter];
    buckets->sorted = gs_reserve(buckets->pool, buckets->sorted, &buckets->sorted_capacity,
                                 buckets->starts[BUCKET_METERS], sizeof(gs_reading));
    gs_reading *next[BUCKET_METERS];
    for (int meter = 0; meter < BUCKET_METERS; meter++)
        next[meter] = buckets->sorted + buckets->starts[meter];
    deal_items(brief, sizeof(brief_item), gs_buckets_usual_form(buckets), next);
    deal_items(full, sizeof(full_item), 0, next);
}

const gs_reading *gs_buckets_readings(gs_reading_buckets *buckets, int64_t position,
                                      int64_t *count) {
    if (buckets->sorted_bucket != position / BUCKET_METERS)
        sort_bucket(buckets, buckets->sorted_bucket = position / BUCKET_METERS);
    const int64_t *start = &buckets->starts[position % BUCKET_METERS];
    *count = start[1] - start[0];
    return buckets->sorted + start[0];
}

// False if two readings share a step.
static bool lay_out_bucket(gs_reading_buckets *buckets, int64_t bucket, gs_step_finder finder,
                           int64_t steps) {
    const int64_t cells = gs_min(BUCKET_METERS, buckets->count) * steps;
    buckets->rows = buckets->rows ? buckets->rows : GS_NEW(buckets->pool, uint32_t, cells);
    // All bits set make a NaN, and no reading is that one.
    uint32_t *const rows = memset(buckets->rows, 0xff, (size_t)cells * sizeof *rows);
    uint32_t vacant = UINT32_MAX;
    const gs_pile_copy *of = read_pile(buckets, bucket, BRIEF);
    const brief_item *end = (const brief_item *)(of->bytes + of->size);
    for (const brief_item *item = (const brief_item *)of->bytes; item < end; item++) {
        uint32_t *cell = &rows[item->meter * steps + gs_find_step(finder, item->time)];
        vacant &= *cell;
        memcpy(cell, (const char *)item + offsetof(brief_item, value), sizeof *cell);
    }
    return vacant == UINT32_MAX;
}

bool gs_buckets_lay_out(gs_reading_buckets *buckets, int64_t position, gs_step_finder finder,
                        int64_t steps, float *row) {
    const int64_t bucket = position / BUCKET_METERS;
    if (gs_pile_size(&buckets->piles.all[bucket * PILES_A_BUCKET + FULL]))
        return false;
    if (buckets->laid_bucket != bucket)
        buckets->laid_well = lay_out_bucket(buckets, bucket, finder, steps);
    buckets->laid_bucket = bucket;
    memcpy(row, buckets->rows + position % BUCKET_METERS * steps, (size_t)steps * sizeof *row);
    return buckets->laid_well;
}
