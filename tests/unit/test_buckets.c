#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/readings/buckets.h"
#include "src/readings/error_codes.h"
#include "tests/support/check.h"

enum { METERS = 150, READINGS = 30000 };

static double some_value(uint64_t draw) {
    static const double odd[] = {NAN,    GS_VOID, -2.5,  999999.99, 1e6,  16.383,
                                 163.83, 16383,   0.001, 1 / 3.0,   1e15, 0};
    return draw % 8 ? (double)((draw >> 8) % 20000) / 100 : odd[(draw >> 8) % GS_COUNT(odd)];
}

// The first third comes in order of time with one form, the second in order of meter, and the last
// in no order.
static void make_readings(bool registers, uint32_t *meters, gs_reading *readings) {
    double totals[METERS] = {0};
    for (uint32_t i = 0; i < READINGS; i++) {
        const uint64_t draw = gs_draw(1, i);
        const uint32_t third = 3 * i / READINGS;
        meters[i] = (third == 0 ? i : third == 1 ? i / 70 : (uint32_t)(draw >> 40)) % METERS;
        const uint32_t step = third == 0   ? i / METERS
                              : third == 1 ? i % 70
                                           : (draw >> 20) % 4000000;
        const double value = third ? some_value(draw) : (double)(draw % 900) / 10;
        const bool rises = registers && value < 200;
        readings[i] = (gs_reading){rises ? rint(1000 * (totals[meters[i]] += value)) / 1000 : value,
                                   900 * step, 2 + (third && draw % 11 == 0)};
    }
}

static void check_round_trip(bool registers, int64_t memory) {
    GS_SCRATCH(pool);
    uint32_t *meters = GS_NEW(pool, uint32_t, READINGS);
    gs_reading *readings = GS_NEW(pool, gs_reading, READINGS);
    make_readings(registers, meters, readings);
    gs_reading_buckets *buckets = gs_buckets_create(pool, registers, (gs_spill){memory, "."});
    for (uint64_t m = 0; m < METERS; m++)
        gs_buckets_add_meter(buckets, &(gs_meter){.key = gs_draw(2, m)});
    gs_buckets_add_readings(buckets, meters, readings, READINGS);
    gs_piles_finish(gs_buckets_piles(buckets));
    for (uint32_t m = 0; m < METERS; m++) {
        int64_t count, seen = 0;
        const gs_reading *held = gs_buckets_readings(buckets, m, &count);
        for (const gs_reading *at = readings; at < readings + READINGS; at++) {
            if (meters[at - readings] != m)
                continue;
            const bool exact = registers || gs_float_rounds_code((float)at->value);
            const double expected = exact ? at->value : (float)at->value;
            assert_true(seen < count && held[seen].time == at->time && held[seen].form == at->form);
            assert_true(isnan(expected) ? isnan(held[seen].value) : held[seen].value == expected);
            seen++;
        }
        assert_int_equal(seen, count);
    }
}

TEST(use_comes_back_as_floats_in_its_order) {
    check_round_trip(false, 1 << 30);
    // Packing then begins among the regular readings.
    check_round_trip(false, 150000);
}

TEST(registers_come_back_exactly) {
    check_round_trip(true, 1 << 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(use_comes_back_as_floats_in_its_order),
                                       cmocka_unit_test(registers_come_back_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
