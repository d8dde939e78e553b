// A bucket holds the readings of 64 neighbouring meters, in the order in which they came, as a list
// of chunks. So few places are written to at a time, whatever the order of the rows. When a meter
// is asked for, its whole bucket is sorted by meter, which fits in the cache.
#include "src/readings/buckets.h"

#include "src/base/numeric.h"
#include "src/readings/error_codes.h"

#include <string.h>

enum { BUCKET_METERS = 64, CHUNK_BYTES = 9 * 17 * 53, FEWEST_CHUNKS = 16, MOST_CHUNKS = 1 << 12 };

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

_Static_assert(CHUNK_BYTES % sizeof(brief_item) == 0 && CHUNK_BYTES % sizeof(full_item) == 0,
               "either kind of item fills a chunk");

typedef struct chunk {
    char items[CHUNK_BYTES];
    struct chunk *earlier;
} chunk;

// Chunks of one kind of item. All but the latest are full.
typedef struct {
    char *next, *end; // of the room in the latest chunk
} chunk_list;

typedef struct {
    chunk_list brief, full;
} bucket;

struct gs_reading_buckets {
    gs_pool *pool;
    bool exact;
    int64_t usual_form; // -1 until there is a reading
    gs_key_map positions;
    gs_meter *meters;
    bucket *all;
    int64_t count, meter_capacity, bucket_capacity;
    chunk *spare_chunks;
    int64_t spare_count, chunk_count;

    int64_t sorted_bucket; // or -1
    gs_reading *sorted;
    int64_t sorted_capacity, starts[BUCKET_METERS + 1];

    int64_t laid_bucket; // or -1
    bool laid_well;
    uint32_t *rows; // [BUCKET_METERS][steps], as the bits of floats
};

gs_reading_buckets *gs_buckets_create(gs_pool *pool, bool exact) {
    gs_reading_buckets *buckets = GS_NEW(pool, gs_reading_buckets, 1);
    *buckets = (gs_reading_buckets){.pool = pool,
                                    .exact = exact,
                                    .usual_form = -1,
                                    .positions = gs_key_map_create(pool),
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
    buckets->all = gs_reserve(buckets->pool, buckets->all, &buckets->bucket_capacity,
                              position / BUCKET_METERS + 1, sizeof(bucket));
    if (position % BUCKET_METERS == 0)
        buckets->all[position / BUCKET_METERS] = (bucket){0};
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

static chunk *latest_chunk(const chunk_list *of) {
    return of->end ? (chunk *)(of->end - CHUNK_BYTES) : NULL;
}

__attribute__((noinline)) static void add_chunk(gs_reading_buckets *buckets, chunk_list *to) {
    if (!buckets->spare_count) {
        buckets->spare_count = gs_clamp(4 * buckets->chunk_count, FEWEST_CHUNKS, MOST_CHUNKS);
        buckets->spare_chunks = GS_NEW(buckets->pool, chunk, buckets->spare_count);
        buckets->chunk_count += buckets->spare_count;
    }
    chunk *added = buckets->spare_chunks++;
    buckets->spare_count--;
    added->earlier = latest_chunk(to);
    *to = (chunk_list){added->items, added->items + CHUNK_BYTES};
}

GS_INLINE void *room_in(gs_reading_buckets *buckets, chunk_list *to, size_t size) {
    if (__builtin_expect(to->next == to->end, false))
        add_chunk(buckets, to);
    __builtin_prefetch(to->next + 128, 1);
    return (to->next += size) - size;
}

void gs_buckets_add_readings(gs_reading_buckets *buckets, const uint32_t *positions,
                             const gs_reading *readings, int64_t count) {
    bucket *const all = buckets->all;
    const bool all_exact = buckets->exact;
    if (count && buckets->usual_form < 0)
        buckets->usual_form = readings->form;
    const uint32_t usual_form = (uint32_t)buckets->usual_form;
    for (int64_t i = 0; i < count; i++) {
        bucket *to = &all[positions[i] / BUCKET_METERS];
        const uint8_t meter = positions[i] % BUCKET_METERS;
        gs_reading reading = readings[i];
        const bool exact = all_exact || gs_float_rounds_code((float)reading.value);
        if (!exact && reading.form == usual_form) {
            *(brief_item *)room_in(buckets, &to->brief, sizeof(brief_item)) =
                (brief_item){(float)reading.value, reading.time, meter};
            continue;
        }
        reading.value = exact ? reading.value : (float)reading.value;
        *(full_item *)room_in(buckets, &to->full, sizeof(full_item)) = (full_item){reading, meter};
    }
}

const gs_meter *gs_buckets_meters(const gs_reading_buckets *buckets, int64_t *count) {
    *count = buckets->count;
    return buckets->meters;
}

static const char *end_of_items(const chunk_list *of, const chunk *in) {
    return in == latest_chunk(of) ? of->next : in->items + CHUNK_BYTES;
}

// Chunks lie scattered, so the next one is fetched while this one is read.
GS_INLINE void prefetch_earlier(const chunk *in, const void *item) {
    __builtin_prefetch((in->earlier ? in->earlier : in)->items + ((const char *)item - in->items));
}

// Either kind of item ends with its meter.
GS_INLINE void count_items(const chunk_list *of, size_t size, int64_t *counts) {
    for (const chunk *in = latest_chunk(of); in; in = in->earlier)
        for (const char *at = in->items, *end = end_of_items(of, in); at < end; at += size) {
            prefetch_earlier(in, at);
            counts[(uint8_t)at[size - 1]]++;
        }
}

// The latest chunk comes first, so each meter's readings are filled in from their end.
GS_INLINE void deal_items(const chunk_list *of, size_t size, uint32_t usual_form,
                          gs_reading **firsts) {
    for (const chunk *in = latest_chunk(of); in; in = in->earlier)
        for (const char *end = end_of_items(of, in); end > in->items; end -= size) {
            const brief_item *brief = (const brief_item *)(end - size);
            *--firsts[(uint8_t)end[-1]] = size == sizeof *brief
                                              ? (gs_reading){brief->value, brief->time, usual_form}
                                              : ((const full_item *)(end - size))->reading;
        }
}

uint32_t gs_buckets_usual_form(const gs_reading_buckets *buckets) {
    return (uint32_t)gs_max(0, buckets->usual_form);
}

static void sort_bucket(gs_reading_buckets *buckets, const bucket *from) {
    int64_t counts[BUCKET_METERS] = {0};
    count_items(&from->brief, sizeof(brief_item), counts);
    count_items(&from->full, sizeof(full_item), counts);
    for (int meter = 0; meter < BUCKET_METERS; meter++)
        buckets->starts[meter + 1] = buckets->starts[meter] + counts[meter];
    buckets->sorted = gs_reserve(buckets->pool, buckets->sorted, &buckets->sorted_capacity,
                                 buckets->starts[BUCKET_METERS], sizeof(gs_reading));
    gs_reading *firsts[BUCKET_METERS];
    for (int meter = 0; meter < BUCKET_METERS; meter++)
        firsts[meter] = buckets->sorted + buckets->starts[meter + 1];
    deal_items(&from->full, sizeof(full_item), 0, firsts);
    deal_items(&from->brief, sizeof(brief_item), gs_buckets_usual_form(buckets), firsts);
}

const gs_reading *gs_buckets_readings(gs_reading_buckets *buckets, int64_t position,
                                      int64_t *count) {
    if (buckets->sorted_bucket != position / BUCKET_METERS)
        sort_bucket(buckets, &buckets->all[buckets->sorted_bucket = position / BUCKET_METERS]);
    const int64_t *start = &buckets->starts[position % BUCKET_METERS];
    *count = start[1] - start[0];
    return buckets->sorted + start[0];
}

// False if two readings share a step.
static bool lay_out_bucket(gs_reading_buckets *buckets, const chunk_list *of, gs_step_finder finder,
                           int64_t steps) {
    const int64_t cells = gs_min(BUCKET_METERS, buckets->count) * steps;
    buckets->rows = buckets->rows ? buckets->rows : GS_NEW(buckets->pool, uint32_t, cells);
    // All bits set make a NaN, and no reading is that one.
    uint32_t *const rows = memset(buckets->rows, 0xff, (size_t)cells * sizeof *rows);
    uint32_t vacant = UINT32_MAX;
    for (const chunk *in = latest_chunk(of); in; in = in->earlier) {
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

bool gs_buckets_lay_out(gs_reading_buckets *buckets, int64_t position, gs_step_finder finder,
                        int64_t steps, float *row) {
    const bucket *from = &buckets->all[position / BUCKET_METERS];
    if (from->full.end)
        return false;
    if (buckets->laid_bucket != position / BUCKET_METERS)
        buckets->laid_well = lay_out_bucket(buckets, &from->brief, finder, steps);
    buckets->laid_bucket = position / BUCKET_METERS;
    memcpy(row, buckets->rows + position % BUCKET_METERS * steps, (size_t)steps * sizeof *row);
    return buckets->laid_well;
}
