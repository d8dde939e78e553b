// cmocka, with the headers that it needs first, and assertions on statuses and doubles.
#pragma once

#include "src/base/error.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state_ __attribute__((unused)))

#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if ((call) != GS_OK)                                                                       \
            fail_test("%s", (error)->message);                                                     \
    } while (0)

#define assert_refused(call, error, words)                                                         \
    do {                                                                                           \
        assert_int_not_equal(call, GS_OK);                                                         \
        if (!strstr((error)->message, words))                                                      \
            fail_test("'%s' is not in '%s'", words, (error)->message);                             \
    } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        const double actual_ = (actual), expected_ = (expected);                                   \
        if (!(fabs(actual_ - expected_) <= (tolerance)))                                           \
            fail_test("%s is %.9g, not %.9g", #actual, actual_, expected_);                        \
    } while (0)

// cmocka jumps out of a failed test without declaring so; the trap tells static analysis.
#define fail_test(...)                                                                             \
    do {                                                                                           \
        fail_msg(__VA_ARGS__);                                                                     \
        __builtin_trap();                                                                          \
    } while (0)
