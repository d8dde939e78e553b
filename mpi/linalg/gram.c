#include "mpi/linalg/gram.h"

#include "src/base/numeric.h"

#include <cblas.h>
#include <math.h>

enum { BLOCK_ROWS = 256, SUMS_PER_ROUND = 1 << 18, BLAS_BUFFER_BYTES = 129 << 20 };

// OpenBLAS maps a buffer at its first product, and retries for ever if there is no memory for it.
// So this first checks that the memory is there, and then makes OpenBLAS take it at once.
static void start_blas(void) {
    gs_release(gs_alloc_unset(NULL, BLAS_BUFFER_BYTES, 1));
    double factor = 0, product = 0;
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, 1, 1, 1, &factor, 1, 0, &product, 1);
}

gs_gram gs_gram_begin(gs_pool *pool, int64_t width) {
    start_blas();
    return (gs_gram){.width = width,
                     .matrix = GS_NEW(pool, double, width *width),
                     .block = GS_NEW(pool, double, BLOCK_ROWS *width)};
}

static void add_waiting_rows(gs_gram *gram) {
    const int width = (int)gram->width;
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, width, (int)gram->waiting, 1, gram->block,
                width, 1, gram->matrix, width);
    gram->waiting = 0;
}

double *gs_gram_next_row(gs_gram *gram) {
    if (gram->waiting == BLOCK_ROWS)
        add_waiting_rows(gram);
    return gram->block + gram->waiting++ * gram->width;
}

double *gs_gram_finish(gs_comm *comm, gs_gram *gram) {
    const int64_t width = gram->width;
    add_waiting_rows(gram);
    gs_sum_reals(comm, gram->matrix, width * width);
    for (int64_t i = 0; i < width; i++)
        for (int64_t j = 0; j < i; j++)
            gram->matrix[i * width + j] = gram->matrix[j * width + i];
    return gram->matrix;
}

// Each sum is taken in fixed point, in a unit that fits its largest term.
static void sum_round(gs_comm *comm, double *values, int64_t count) {
    GS_SCRATCH(scratch);
    double *largest = GS_NEW(scratch, double, count);
    int64_t *fixed = GS_NEW(scratch, int64_t, count);
    const double range = 0x1p62 / comm->size;
    for (int64_t i = 0; i < count; i++)
        largest[i] = fabs(values[i]);
    gs_max_f64(comm, largest, count);
    for (int64_t i = 0; i < count; i++)
        fixed[i] = largest[i] > 0 ? (int64_t)(values[i] / largest[i] * range) : 0;
    gs_sum_i64(comm, fixed, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = (double)fixed[i] / range * largest[i];
}

void gs_sum_reals(gs_comm *comm, double *values, int64_t count) {
    for (int64_t done = 0; done < count; done += SUMS_PER_ROUND)
        sum_round(comm, values + done, gs_min(count - done, SUMS_PER_ROUND));
}
