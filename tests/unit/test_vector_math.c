#include "src/base/vector_math.h"
#include "tests/support/check.h"

enum { POINTS = 4001 };

GS_VECTORISED static void exp_of_all(const float *x, float *y, int count) {
    for (int i = 0; i < count; i++)
        y[i] = gs_exp(x[i]);
}

TEST(functions_match_the_c_library) {
    for (int i = 0; i < POINTS; i++) {
        const float x = (float)(i - 2000) * 0.0431f, power = (float)exp((double)x);
        assert_near(gs_exp(x) / exp((double)x), 1, 3e-7);
        assert_near(gs_log(power), log((double)power), 2e-7 * (1 + fabsf(x)));
        assert_near(gs_tanh(x / 16), tanh(x / 16.0), 3e-7);
    }
    assert_true(isnan(gs_exp(NAN)));
}

TEST(a_result_does_not_depend_on_its_place_in_a_loop) {
    static float x[POINTS], together[POINTS];
    for (int i = 0; i < POINTS; i++)
        x[i] = (float)i * 0.01f - 20;
    exp_of_all(x, together, POINTS);
    for (int i = 0; i < POINTS; i++) {
        float alone;
        exp_of_all(x + i, &alone, 1);
        assert_int_equal(gs_float_bits(alone), gs_float_bits(together[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_match_the_c_library),
        cmocka_unit_test(a_result_does_not_depend_on_its_place_in_a_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
