// A bucket holds the packed readings of 64 neighbouring meters, in the order in which they came. So
// few places are written to at a time, whatever the order of the rows. When a meter is asked for,
// its whole bucket is sorted by meter, which fits in the cache.
//
// Packing takes a quarter of the time of reading, so while memory is plentiful, regular readings
// are held as they are. A bucket's plain readings all come before its packed ones.
#include "src/readings/buckets.h"

#include "src/base/numeric.h"
#include "src/readings/error_codes.h"
#include "src/readings/packing.h"

#include <string.h>

enum { BUCKET_METERS = GS_PACKED_METERS };

// Of the memory that the buckets may take.
static const double PLAIN_SHARE = 0.25;

typedef struct __attribute__((packed)) {
    float value;
    uint32_t time;
    uint8_t meter; // within the bucket
} plain_reading;

typedef struct {
    gs_latest_reading latest;
    int64_t plain_bytes; // set once packing has begun
    bool is_irregular;   // some reading has another form than the usual one, or needs a double
} bucket_state;

struct gs_reading_buckets {
    gs_pool *pool;
    bool registers, any_irregular, is_packing;
    int64_t plain_room; // in readings
    int64_t usual_form; // -1 until there is a reading
    gs_key_map positions;
    gs_meter *meters;
    int64_t count, meter_capacity;
    // One of each for a bucket.
    gs_piles piles;
    bucket_state *states;
    gs_latest_of_meters *latest;
    int64_t state_capacity, latest_capacity;
    gs_pile_copy copy;

    int64_t sorted_bucket; // or -1
    gs_reading *sorted[BUCKET_METERS];
    int64_t sorted_counts[BUCKET_METERS], sorted_capacities[BUCKET_METERS];

    int64_t laid_bucket; // or -1
    bool laid_well;
    uint32_t *rows; // [BUCKET_METERS][steps], as the bits of floats
};

gs_reading_buckets *gs_buckets_create(gs_pool *pool, bool registers, gs_spill spill) {
    gs_reading_buckets *buckets = GS_NEW(pool, gs_reading_buckets, 1);
    *buckets = (gs_reading_buckets){
        .pool = pool,
        .registers = registers,
        .is_packing = registers,
        .plain_room = (int64_t)(PLAIN_SHARE * (double)spill.memory / sizeof(plain_reading)),
        .usual_form = -1,
        .positions = gs_key_map_create(pool),
        .piles = gs_piles_create(pool, spill),
        .sorted_bucket = -1,
        .laid_bucket = -1};
    return buckets;
}

static void add_bucket(gs_reading_buckets *buckets) {
    const int64_t bucket = buckets->piles.count;
    gs_piles_extend(&buckets->piles, bucket + 1);
    buckets->states = gs_reserve(buckets->pool, buckets->states, &buckets->state_capacity,
                                 bucket + 1, sizeof *buckets->states);
    buckets->latest = gs_reserve(buckets->pool, buckets->latest, &buckets->latest_capacity,
                                 bucket + 1, sizeof *buckets->latest);
    buckets->states[bucket] = (bucket_state){0};
    buckets->latest[bucket] = (gs_latest_of_meters){0};
}

static uint64_t add_new_meter(gs_reading_buckets *buckets, const gs_meter *meter) {
    const int64_t position = buckets->count++;
    gs_key_map_add(&buckets->positions, meter->key, (uint64_t)position);
    buckets->meters = gs_reserve(buckets->pool, buckets->meters, &buckets->meter_capacity,
                                 buckets->count, sizeof *meter);
    buckets->meters[position] = *meter;
    if (position % BUCKET_METERS == 0)
        add_bucket(buckets);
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

// Returns whether the readings are all regular.
GS_VECTORISED static bool find_codes(const gs_reading *readings, int64_t count, uint32_t usual_form,
                                     int32_t *restrict codes) {
    uint32_t irregular = 0;
    for (int64_t i = 0; i < count; i++) {
        const float value = (float)readings[i].value;
        codes[i] = gs_short_code(value);
        irregular |= (readings[i].form ^ usual_form) | gs_float_rounds_code(value);
    }
    return !irregular;
}

// The kinds of loop, each of which is compiled apart.
typedef enum { REGULAR_USE, ANY_USE, REGISTERS } loop_kind;

// Forms are packed as their difference from the usual one, which is thus predicted from the start.
GS_INLINE char *pack(char *to, gs_reading_buckets *buckets, loop_kind kind, uint32_t position,
                     gs_latest_reading *latest, gs_reading reading, int32_t code) {
    const uint32_t bucket = position / BUCKET_METERS, meter = position % BUCKET_METERS;
    if (kind == REGULAR_USE) {
        reading.form = 0;
        return gs_pack_reading(to, latest, 0, false, meter, reading, code, false);
    }
    gs_latest_of_meters *meters = &buckets->latest[bucket];
    const uint32_t latest_form = meters->forms[meter];
    meters->forms[meter] = reading.form ^= (uint32_t)buckets->usual_form;
    const bool needs_double = kind == ANY_USE && gs_float_rounds_code((float)reading.value);
    if (reading.form || needs_double)
        buckets->any_irregular = buckets->states[bucket].is_irregular = true;
    if (kind == REGISTERS)
        code = gs_code_register(&meters->registers[meter], reading.value);
    return gs_pack_reading(to, latest, latest_form, kind == REGISTERS, meter, reading, code,
                           needs_double);
}

GS_INLINE void pack_all(gs_reading_buckets *buckets, loop_kind kind, const uint32_t *positions,
                        const gs_reading *readings, const int32_t *codes, int64_t count) {
    gs_pile *const piles = buckets->piles.all;
    bucket_state *const states = buckets->states;
    for (int64_t i = 0; i < count;) {
        const uint32_t bucket = positions[i] / BUCKET_METERS;
        gs_pile *pile = &piles[bucket];
        gs_latest_reading latest = states[bucket].latest;
        // Near the end of the pile's chunk, a reading goes through a buffer.
        char buffer[GS_LONGEST_PACKED];
        const bool fits = __builtin_expect(pile->end - pile->next >= GS_LONGEST_PACKED, true);
        char *to = fits ? pile->next : buffer;
        const char *const last_start = fits ? pile->end - GS_LONGEST_PACKED : buffer;
        do
            to = pack(to, buckets, kind, positions[i], &latest, readings[i],
                      kind == REGISTERS ? -1 : codes[i]);
        while (++i < count && positions[i] / BUCKET_METERS == bucket && to <= last_start);
        states[bucket].latest = latest;
        __builtin_prefetch(to + 128, 1);
        if (fits)
            pile->next = to;
        else
            gs_pile_add(&buckets->piles, bucket, buffer, to - buffer);
    }
}

// Returns how many it added, which is fewer once one is irregular or the room is used up.
static int64_t add_plain(gs_reading_buckets *buckets, const uint32_t *positions,
                         const gs_reading *readings, int64_t count) {
    gs_pile *const piles = buckets->piles.all;
    const uint32_t usual_form = (uint32_t)buckets->usual_form;
    const int64_t most = gs_min(count, buckets->plain_room);
    int64_t i = 0;
    for (; i < most; i++) {
        const float value = (float)readings[i].value;
        if (readings[i].form != usual_form || gs_float_rounds_code(value))
            break;
        gs_pile *pile = &piles[positions[i] / BUCKET_METERS];
        const uint8_t meter = positions[i] % BUCKET_METERS;
        if (pile->end - pile->next >= (ptrdiff_t)sizeof(plain_reading)) {
            *(plain_reading *)pile->next = (plain_reading){value, readings[i].time, meter};
            pile->next += sizeof(plain_reading);
        } else {
            gs_pile_add(&buckets->piles, pile - piles,
                        &(plain_reading){value, readings[i].time, meter}, sizeof(plain_reading));
        }
    }
    buckets->plain_room -= i;
    return i;
}

static void begin_packing(gs_reading_buckets *buckets) {
    buckets->is_packing = true;
    for (int64_t bucket = 0; bucket < buckets->piles.count; bucket++)
        buckets->states[bucket].plain_bytes = gs_pile_size(&buckets->piles.all[bucket]);
}

void gs_buckets_add_readings(gs_reading_buckets *buckets, const uint32_t *positions,
                             const gs_reading *readings, int64_t count) {
    if (count && buckets->usual_form < 0)
        buckets->usual_form = readings->form;
    if (buckets->registers) {
        pack_all(buckets, REGISTERS, positions, readings, NULL, count);
        return;
    }
    int32_t codes[512];
    int64_t done = buckets->is_packing ? 0 : add_plain(buckets, positions, readings, count);
    if (done < count && !buckets->is_packing)
        begin_packing(buckets);
    for (int64_t part; done < count; done += part) {
        part = gs_min(count - done, GS_COUNT(codes));
        if (find_codes(readings + done, part, (uint32_t)buckets->usual_form, codes) &&
            !buckets->any_irregular)
            pack_all(buckets, REGULAR_USE, positions + done, readings + done, codes, part);
        else
            pack_all(buckets, ANY_USE, positions + done, readings + done, codes, part);
    }
}

const gs_meter *gs_buckets_meters(const gs_reading_buckets *buckets, int64_t *count) {
    *count = buckets->count;
    return buckets->meters;
}

gs_piles *gs_buckets_piles(gs_reading_buckets *buckets) {
    return &buckets->piles;
}

uint32_t gs_buckets_usual_form(const gs_reading_buckets *buckets) {
    return (uint32_t)gs_max(0, buckets->usual_form);
}

// Reads the bucket into the copy, and returns where its packed readings start.
static const char *read_bucket(gs_reading_buckets *buckets, int64_t bucket) {
    gs_pile_copy *copy = &buckets->copy;
    gs_pile_read(&buckets->piles, bucket, copy);
    return copy->bytes + (buckets->is_packing
                              ? gs_min(buckets->states[bucket].plain_bytes, copy->size)
                              : copy->size);
}

GS_INLINE void add_sorted(gs_reading_buckets *buckets, uint32_t meter, gs_reading reading) {
    const int64_t place = buckets->sorted_counts[meter]++;
    if (place == buckets->sorted_capacities[meter])
        buckets->sorted[meter] =
            gs_reserve(buckets->pool, buckets->sorted[meter], &buckets->sorted_capacities[meter],
                       place + 1, sizeof reading);
    buckets->sorted[meter][place] = reading;
}

static void sort_bucket(gs_reading_buckets *buckets, int64_t bucket) {
    const char *const packed = read_bucket(buckets, bucket);
    memset(buckets->sorted_counts, 0, sizeof buckets->sorted_counts);
    const uint32_t usual_form = gs_buckets_usual_form(buckets);
    const bool registers = buckets->registers;
    gs_latest_reading latest = {0};
    gs_latest_of_meters meters = {0};
    for (const plain_reading *plain = (const plain_reading *)buckets->copy.bytes;
         (const char *)plain < packed; plain++)
        add_sorted(buckets, plain->meter,
                   (gs_reading){.value = plain->value, .time = plain->time, .form = usual_form});
    for (const char *at = packed, *end = buckets->copy.bytes + buckets->copy.size; at < end;) {
        gs_reading reading;
        at = gs_unpack_reading(at, &latest, &meters, registers, &reading);
        reading.form ^= usual_form;
        add_sorted(buckets, latest.meter, reading);
    }
}

const gs_reading *gs_buckets_readings(gs_reading_buckets *buckets, int64_t position,
                                      int64_t *count) {
    static const gs_reading none;
    if (buckets->sorted_bucket != position / BUCKET_METERS)
        sort_bucket(buckets, buckets->sorted_bucket = position / BUCKET_METERS);
    *count = buckets->sorted_counts[position % BUCKET_METERS];
    return *count ? buckets->sorted[position % BUCKET_METERS] : &none;
}

// Returns the bits that the cell had.
GS_INLINE uint32_t fill_cell(uint32_t *cell, float value) {
    const uint32_t earlier = *cell;
    *cell = gs_float_bits(value);
    return earlier;
}

// False if two readings share a step.
static bool lay_out_bucket(gs_reading_buckets *buckets, int64_t bucket, gs_step_finder finder,
                           int64_t steps) {
    const int64_t cells = gs_min(BUCKET_METERS, buckets->count) * steps;
    buckets->rows = buckets->rows ? buckets->rows : GS_NEW(buckets->pool, uint32_t, cells);
    // All bits set make a NaN, and no reading is that one.
    uint32_t *const rows = memset(buckets->rows, 0xff, (size_t)cells * sizeof *rows);
    uint32_t vacant = UINT32_MAX;
    const char *const packed = read_bucket(buckets, bucket);
    for (const plain_reading *plain = (const plain_reading *)buckets->copy.bytes;
         (const char *)plain < packed; plain++)
        vacant &= fill_cell(&rows[plain->meter * steps + gs_find_step(finder, plain->time)],
                            plain->value);
    gs_latest_reading latest = {0};
    gs_latest_of_meters meters = {0};
    for (const char *at = packed, *end = buckets->copy.bytes + buckets->copy.size; at < end;) {
        gs_reading reading;
        at = gs_unpack_reading(at, &latest, &meters, false, &reading);
        vacant &= fill_cell(&rows[latest.meter * steps + gs_find_step(finder, reading.time)],
                            (float)reading.value);
    }
    return vacant == UINT32_MAX;
}

bool gs_buckets_lay_out(gs_reading_buckets *buckets, int64_t position, gs_step_finder finder,
                        int64_t steps, float *row) {
    const int64_t bucket = position / BUCKET_METERS;
    if (buckets->registers || buckets->states[bucket].is_irregular)
        return false;
    if (buckets->laid_bucket != bucket)
        buckets->laid_well = lay_out_bucket(buckets, bucket, finder, steps);
    buckets->laid_bucket = bucket;
    memcpy(row, buckets->rows + position % BUCKET_METERS * steps, (size_t)steps * sizeof *row);
    return buckets->laid_well;
}
