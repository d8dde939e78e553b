#include "src/base/columns.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/random.h"
#include "src/base/text_buffer.h"
#include "src/options/options.h"
#include "tests/support/check.h"

typedef struct {
    char *log, letter;
} log_entry;

static void write_entry(void *resource) {
    const log_entry *entry = resource;
    entry->log[strlen(entry->log)] = entry->letter;
}

TEST(a_pool_releases_the_newest_first) {
    char log[4] = {0};
    gs_pool *pool = gs_pool_create(NULL);
    gs_pool_defer(pool, write_entry, &(log_entry){log, 'a'});
    gs_pool_defer(gs_pool_create(pool), write_entry, &(log_entry){log, 'b'});
    gs_pool_defer(pool, write_entry, &(log_entry){log, 'c'});
    gs_pool_destroy(pool);
    assert_string_equal(log, "cba");
}

TEST(a_growing_block_keeps_its_content_and_alignment) {
    GS_SCRATCH(pool);
    int64_t *values = NULL, capacity = 0;
    for (int64_t i = 0; i < 1000000; i++) {
        values = gs_reserve(pool, values, &capacity, i + 1, sizeof *values);
        assert_int_equal((uintptr_t)values % 64, 0);
        values[i] = i;
    }
    for (int64_t i = 0; i < 1000000; i += 997)
        assert_int_equal(values[i], i);
}

TEST(a_states_hash_follows_content_and_not_the_order_of_writing) {
    GS_SCRATCH(pool);
    gs_state *one = gs_state_create(pool), *other = gs_state_create(pool);
    gs_state_put_int(one, "a", 1);
    gs_state_put_text(gs_state_group(one, "b"), "c", "text");
    gs_state_copy(other, "b", gs_state_find(one, "b"));
    gs_state_put_int(other, "a", 1);
    assert_int_equal(gs_state_hash(one), gs_state_hash(other));
    gs_state_put_text(gs_state_group(other, "b"), "c", "test");
    assert_int_not_equal(gs_state_hash(one), gs_state_hash(other));
    gs_error error;
    double real;
    assert_refused(gs_state_get_real(one, "a", &real, &error), &error, "wrong type");
}

TEST(months_and_days_extend_past_a_calendars_ends) {
    const int64_t start = gs_date_time((gs_date){2015, 11, 1});
    const gs_columns months = {.kind = GS_STEP_MONTHS, .steps = 2, .start = start};
    const gs_columns days = {.steps = 2, .start = start, .step_seconds = GS_DAY};
    assert_string_equal(gs_format_time(gs_step_time(&months, 4), false).text, "2016-03-01");
    assert_int_equal(gs_step_at(&months, start - 1), -1);
    assert_int_equal(gs_step_at(&days, start - 1), -1);
    assert_int_equal(gs_weekday(start), 6);
}

TEST(a_cell_stays_text) {
    GS_SCRATCH(pool);
    const char *cases[][2] = {{"007", "007"}, {"=1+1", "'=1+1"}, {"a,\"b", "\"a,\"\"b\""}};
    for (int i = 0; i < 3; i++) {
        gs_text text = {.pool = pool};
        gs_text_add_cell(&text, cases[i][0]);
        assert_string_equal(text.bytes, cases[i][1]);
    }
}

TEST(options_come_back_as_they_were_saved) {
    GS_SCRATCH(pool);
    gs_error error;
    gs_options set = gs_default_options(), loaded = gs_default_options();
    assert_ok(gs_options_set(&set, ~0u, "learning-rate", "0.30000000000000004", &error), &error);
    assert_ok(gs_options_set(&set, ~0u, "seed", "12", &error), &error);
    gs_state *saved = gs_state_create(pool);
    gs_options_save(&set, GS_MODEL_OPTIONS, saved);
    assert_ok(gs_options_load(&loaded, GS_MODEL_OPTIONS, saved, &error), &error);
    assert_near(loaded.tree.learning_rate, 0.1 + 0.2, 0);
    assert_int_equal(loaded.common.seed, 12);
    assert_int_equal(loaded.tree.leaves, GS_UNSET);
    assert_refused(gs_options_set(&set, ~0u, "leaves", "1.5", &error), &error, "whole number");
}

typedef struct {
    double score;
    int64_t place;
} entrant;

static uint64_t score_key(const void *item) {
    return gs_falling_key(((const entrant *)item)->score);
}

static int later_first(const void *left, const void *right) {
    return GS_ORDER(((const entrant *)right)->place, ((const entrant *)left)->place);
}

TEST(sorting_by_key_handles_crowded_far_and_equal_scores) {
    static const double ODD[] = {0, -0.0, INFINITY, -INFINITY, 1e-300, 0.5};
    enum { COUNT = 30000 };
    GS_SCRATCH(pool);
    entrant *all = GS_NEW(pool, entrant, COUNT);
    for (int with_ties = 0; with_ties < 2; with_ties++) {
        for (int64_t i = 0; i < COUNT; i++) {
            const double normal = gs_normal(gs_draw(3, i));
            all[i] =
                (entrant){i % 3 ? i % 3 == 1 ? normal : 1 + normal * 1e-13 : ODD[i / 3 % 6], i};
        }
        gs_sort_by(all, COUNT, sizeof *all, (gs_order){score_key, with_ties ? later_first : NULL});
        int64_t places = all[0].place;
        for (int64_t i = 1; i < COUNT; places += all[i++].place) {
            assert_true(all[i - 1].score >= all[i].score);
            if (all[i - 1].score == all[i].score)
                assert_int_equal(all[i - 1].place > all[i].place, with_ties);
        }
        assert_int_equal(places, COUNT * (COUNT - 1) / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_releases_the_newest_first),
        cmocka_unit_test(a_growing_block_keeps_its_content_and_alignment),
        cmocka_unit_test(a_states_hash_follows_content_and_not_the_order_of_writing),
        cmocka_unit_test(months_and_days_extend_past_a_calendars_ends),
        cmocka_unit_test(a_cell_stays_text),
        cmocka_unit_test(sorting_by_key_handles_crowded_far_and_equal_scores),
        cmocka_unit_test(options_come_back_as_they_were_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
