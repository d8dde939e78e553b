#include "src/base/pool.h"
#include "src/base/random.h"
#include "src/nn/product.h"
#include "tests/support/check.h"

enum { SHAPES = 60, EXPONENT = 20 };

static float *random_values(gs_pool *pool, gs_rng *rng, int64_t count) {
    float *values = GS_NEW(pool, float, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)(gs_uniform(gs_next(rng)) - 0.5);
    return values;
}

static gs_product random_product(gs_pool *pool, int number) {
    gs_rng rng = {.stream = gs_stream(0, "shape", number)};
    const int64_t rows = 1 + gs_below(gs_next(&rng), 70), depth = 1 + gs_below(gs_next(&rng), 400);
    const int64_t columns = number < 10 ? 16 * (number + 1) : 1 + gs_below(gs_next(&rng), 150);
    const bool a_transposed = number & 1, b_transposed = number & 2;
    return (gs_product){rows,
                        columns,
                        depth,
                        .a = random_values(pool, &rng, rows * depth),
                        .a_row = {a_transposed ? 1 : depth},
                        .a_depth = {a_transposed ? rows : 1},
                        .b = random_values(pool, &rng, depth * columns),
                        .b_stride = b_transposed ? depth : columns,
                        .b_transposed = b_transposed,
                        .c = GS_NEW(pool, float, rows *columns),
                        .c_stride = columns,
                        .bias = random_values(pool, &rng, columns)};
}

static double element(const gs_product *p, int64_t row, int64_t column) {
    double sum = 0;
    for (int64_t k = 0; k < p->depth; k++)
        sum += (double)p->a[row * p->a_row.stride + k * p->a_depth.stride] *
               p->b[p->b_transposed ? column * p->b_stride + k : k * p->b_stride + column];
    return sum;
}

static void check_values(gs_pool *pool, gs_simd simd, gs_product product) {
    gs_multiply(simd, &product);
    product.accumulate = true;
    gs_multiply(simd, &product);
    gs_sums sums = {GS_NEW(pool, int32_t, product.rows * product.columns), EXPONENT};
    product.sums = &sums;
    gs_multiply(simd, &product);
    assert_true(gs_sums_fit(&sums));
    for (int64_t i = 0; i < product.rows * product.columns; i++) {
        const double expected = element(&product, i / product.columns, i % product.columns);
        assert_near(product.c[i], product.bias[i % product.columns] + 2 * expected, 1e-4);
        assert_near(ldexp(sums.values[i], -EXPONENT), expected, 1e-4);
        assert_true(fabs((double)sums.values[i]) <= (double)sums.bound);
    }
    sums.exponent = GS_MOST_EXPONENT;
    gs_multiply(simd, &product);
    assert_false(gs_sums_fit(&sums));
}

static void check_rows_alone(gs_pool *pool, gs_simd simd, const gs_product *product) {
    gs_multiply(simd, product);
    gs_product alone = *product;
    alone.rows = 1;
    alone.c = GS_NEW(pool, float, product->columns);
    for (int64_t row = 0; row < product->rows; row++, alone.a += alone.a_row.stride) {
        gs_multiply(simd, &alone);
        assert_memory_equal(alone.c, product->c + row * product->c_stride,
                            product->columns * sizeof(float));
    }
}

TEST(every_kernel_is_right_and_gives_a_row_the_same_bits_anywhere) {
    for (gs_simd simd = GS_SIMD_PLAIN; simd <= gs_simd_level(); simd++)
        for (int number = 0; number < SHAPES; number++) {
            GS_SCRATCH(scratch);
            const gs_product product = random_product(scratch, number);
            check_values(scratch, simd, product);
            check_rows_alone(scratch, simd, &product);
        }
}

// In rows and columns it passes the sizes of a block.
static gs_product sparse_product(gs_pool *pool, int number) {
    gs_rng rng = {.stream = gs_stream(0, "sparse", number)};
    const int64_t rows = 1 + 43 * number, columns = 400 - 90 * number, depth = 160 - 48 * number;
    float *a = random_values(pool, &rng, rows * depth);
    for (int64_t i = 0; i < rows * depth; i++)
        a[i] = i / depth == 5 ? 0 : fmaxf(a[i], 0);
    return (gs_product){rows,
                        columns,
                        depth,
                        a,
                        .a_row = {depth},
                        .a_depth = {1},
                        .b = random_values(pool, &rng, depth * columns),
                        .b_stride = number & 1 ? depth : columns,
                        .b_transposed = number & 1,
                        .c_stride = columns,
                        .bias = random_values(pool, &rng, columns)};
}

static void check_same_bits(gs_pool *pool, gs_simd simd, const gs_product *plain,
                            const gs_product *variant) {
    const int64_t size = plain->rows * plain->columns;
    gs_product both[] = {*plain, *variant};
    gs_sums sums[2];
    for (int i = 0; i < 2; i++) {
        both[i].c = GS_NEW(pool, float, size);
        gs_multiply(simd, &both[i]);
        sums[i] = (gs_sums){GS_NEW(pool, int32_t, size), EXPONENT};
        both[i].sums = &sums[i], both[i].bias = NULL;
        gs_multiply(simd, &both[i]);
    }
    assert_memory_equal(both[0].c, both[1].c, size * sizeof(float));
    assert_memory_equal(sums[0].values, sums[1].values, size * sizeof(int32_t));
    assert_int_equal(sums[0].bound, sums[1].bound);
}

TEST(skipping_zeros_and_packing_change_no_bit) {
    for (gs_simd simd = GS_SIMD_PLAIN; simd <= gs_simd_level(); simd++)
        for (int number = 0; number < 4; number++) {
            GS_SCRATCH(scratch);
            const gs_product plain = sparse_product(scratch, number);
            gs_product sparse = plain, packed = plain;
            sparse.a_sparse = true;
            check_same_bits(scratch, simd, &plain, &sparse);
            float *panels = GS_NEW(scratch, float, gs_packed_size(plain.depth, plain.columns));
            gs_pack(simd, &plain, panels);
            packed.b = NULL, packed.packed = panels;
            check_same_bits(scratch, simd, &plain, &packed);
        }
}

TEST(sums_that_are_not_finite_never_fit) {
    int32_t value = 0;
    gs_sums sums = {&value, GS_FIRST_EXPONENT};
    do {
        sums.bound = 0;
        gs_sums_add(&sums, 0, &(float){NAN}, 1);
        assert_false(gs_sums_fit(&sums));
    } while (gs_sums_rescale(&sums));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_is_right_and_gives_a_row_the_same_bits_anywhere),
        cmocka_unit_test(skipping_zeros_and_packing_change_no_bit),
        cmocka_unit_test(sums_that_are_not_finite_never_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
