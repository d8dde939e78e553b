// The ranks form a process grid, and each copies its own blocks of the matrix, in ScaLAPACK's
// block-cyclic layout. Every rank has the whole matrix, so that takes no communication. After
// ScaLAPACK has run, the wanted columns of the result are gathered on all ranks.
#include "mpi/linalg/solve.h"

#include "src/base/numeric.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

// ScaLAPACK ships no C header. Fortran takes the lengths of strings as hidden last arguments.
int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *context, const char *order, int rows, int columns);
void Cblacs_gridinfo(int context, int *rows, int *columns, int *row, int *column);
void Cblacs_gridexit(int context);
int numroc_(const int *n, const int *block, const int *place, const int *first, const int *places);
void pdsyevd_(const char *job, const char *triangle, const int *n, double *a, const int *ia,
              const int *ja, const int *a_layout, double *values, double *z, const int *iz,
              const int *jz, const int *z_layout, double *work, const int *work_size, int *int_work,
              const int *int_work_size, int *info, size_t job_length, size_t triangle_length);
void pdposv_(const char *triangle, const int *n, const int *sides, double *a, const int *ia,
             const int *ja, const int *a_layout, double *b, const int *ib, const int *jb,
             const int *b_layout, int *info, size_t triangle_length);

enum { BLOCK = 32 };
static const int ONE = 1;

// The process grid. Ranks that are left over have a negative `row`, and hold nothing.
typedef struct {
    int handle, context, rows, columns, row, column;
} grid;

// One rank's blocks of a matrix, column by column.
typedef struct {
    const grid *grid;
    int rows, columns;
    int layout[9];
    double *values;
} blocks;

static void close_grid(void *resource) {
    const grid *ranks = resource;
    if (ranks->row >= 0)
        Cblacs_gridexit(ranks->context);
    Cfree_blacs_system_handle(ranks->handle);
}

// The grid is as square as the ranks allow, and gives each at least two blocks in each direction.
static const grid *open_grid(gs_pool *pool, const gs_comm *comm, int64_t order) {
    const int64_t longest_side = gs_max(1, order / BLOCK / 2);
    const int rows = (int)gs_min((int64_t)sqrt(comm->size), longest_side);
    const int columns = (int)gs_min(comm->size / rows, longest_side);
    grid *ranks = GS_NEW(pool, grid, 1);
    ranks->context = ranks->handle = Csys2blacs_handle(comm->handle);
    ranks->row = -1;
    Cblacs_gridinit(&ranks->context, "Row", rows, columns);
    if (comm->rank < rows * columns)
        Cblacs_gridinfo(ranks->context, &ranks->rows, &ranks->columns, &ranks->row, &ranks->column);
    gs_pool_defer(pool, close_grid, ranks);
    return ranks;
}

static blocks new_blocks(gs_pool *pool, const grid *ranks, int rows, int columns) {
    const int block = BLOCK, first = 0, dense = 1;
    if (ranks->row < 0)
        return (blocks){ranks};
    const int own_rows = numroc_(&rows, &block, &ranks->row, &first, &ranks->rows);
    const int own_columns = numroc_(&columns, &block, &ranks->column, &first, &ranks->columns);
    return (blocks){
        .grid = ranks,
        .rows = own_rows,
        .columns = own_columns,
        .layout = {dense, ranks->context, rows, columns, block, block, first, first, own_rows},
        .values = GS_NEW(pool, double, (int64_t)own_rows *own_columns)};
}

static int64_t global_index(int64_t local, int place, int places) {
    return (local / BLOCK * places + place) * BLOCK + local % BLOCK;
}

static blocks scatter(gs_pool *pool, const grid *ranks, const double *whole, int rows, int columns,
                      double added_to_diagonal) {
    const blocks own = new_blocks(pool, ranks, rows, columns);
    for (int64_t j = 0; j < own.columns; j++) {
        const int64_t column = global_index(j, ranks->column, ranks->columns);
        for (int64_t i = 0; i < own.rows; i++) {
            const int64_t row = global_index(i, ranks->row, ranks->rows);
            own.values[j * own.rows + i] =
                whole[column * rows + row] + (row == column ? added_to_diagonal : 0);
        }
    }
    return own;
}

// Gives every rank the last `count` columns, last first. Each entry has one owner, and the other
// ranks add zeros to its bits.
static void gather_last(gs_comm *comm, const blocks *own, int64_t rows, int64_t columns,
                        int64_t count, double *whole) {
    memset(whole, 0, (size_t)(count * rows) * sizeof *whole);
    for (int64_t j = 0; j < own->columns; j++) {
        const int64_t place = columns - 1 - global_index(j, own->grid->column, own->grid->columns);
        for (int64_t i = 0; place < count && i < own->rows; i++)
            whole[place * rows + global_index(i, own->grid->row, own->grid->rows)] =
                own->values[j * own->rows + i];
    }
    gs_sum_u64(comm, (uint64_t *)whole, count * rows);
}

static int run_pdsyevd(const blocks *matrix, int order, double *values, const blocks *vectors) {
    GS_SCRATCH(scratch);
    double asked_size = 0;
    int size = -1, int_size = 7 * order + 8 * matrix->grid->columns + 2, info = 0;
    int *int_work = GS_NEW(scratch, int, int_size);
    pdsyevd_("V", "L", &order, matrix->values, &ONE, &ONE, matrix->layout, values, vectors->values,
             &ONE, &ONE, vectors->layout, &asked_size, &size, int_work, &int_size, &info, 1, 1);
    // The workspace query leaves out what pdormtr and pdlasrt need, and pdsyevd ignores their
    // errors: it then hangs, or returns wrong vectors as a success.
    size = (int)asked_size + BLOCK * (2 * BLOCK + matrix->rows + matrix->columns) + 2 * order;
    pdsyevd_("V", "L", &order, matrix->values, &ONE, &ONE, matrix->layout, values, vectors->values,
             &ONE, &ONE, vectors->layout, GS_NEW(scratch, double, size), &size, int_work, &int_size,
             &info, 1, 1);
    return info;
}

// Makes the largest entry positive. Of entries that are equal up to rounding, the first decides.
static void fix_sign(double *vector, int order) {
    const double largest = fabs(vector[cblas_idamax(order, vector, 1)]);
    int first = 0;
    while (fabs(vector[first]) < largest * (1 - 1e-6))
        first++;
    if (vector[first] < 0)
        cblas_dscal(order, -1, vector, 1);
}

static bool is_eigenpair(const double *matrix, int order, double value, const double *vector,
                         double matrix_norm) {
    GS_SCRATCH(scratch);
    double *residual = gs_copy(scratch, vector, order, sizeof *vector);
    cblas_dsymv(CblasRowMajor, CblasUpper, order, 1, matrix, order, vector, 1, -value, residual, 1);
    return cblas_dnrm2(order, residual, 1) <= 1e-9 * matrix_norm &&
           fabs(cblas_dnrm2(order, vector, 1) - 1) <= 1e-9;
}

gs_status gs_symmetric_eigen(gs_job *job, const double *matrix, int64_t order, int64_t count,
                             double *values, double *vectors) {
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    const int n = (int)order;
    const double norm = cblas_dnrm2(n * n, matrix, 1);
    if (!isfinite(norm))
        return GS_FAIL(&job->error, "the data holds values too large to decompose");
    const grid *ranks = open_grid(scratch, comm, n);
    const blocks own = scatter(scratch, ranks, matrix, n, n, 0);
    const blocks own_vectors = new_blocks(scratch, ranks, n, n);
    double *ascending = GS_NEW(scratch, double, n);
    bool wrong = ranks->row >= 0 && run_pdsyevd(&own, n, ascending, &own_vectors) != 0;
    gs_broadcast(comm, ascending, n * (int64_t)sizeof *ascending, 0);
    gather_last(comm, &own_vectors, n, n, count, vectors);
    for (int64_t i = 0; i < count; i++) {
        values[i] = ascending[n - 1 - i];
        fix_sign(vectors + i * n, n);
        if (i % comm->size == comm->rank)
            wrong |= !is_eigenpair(matrix, n, values[i], vectors + i * n, norm);
    }
    if (gs_any(comm, wrong))
        return GS_FAIL(&job->error,
                       "ScaLAPACK returned wrong eigenvectors for a matrix of order "
                       "%d; try another number of ranks, or another ScaLAPACK",
                       n);
    return GS_OK;
}

gs_status gs_ridge_solve(gs_job *job, const double *matrix, int64_t order, double ridge,
                         double *vector) {
    GS_SCRATCH(scratch);
    const int n = (int)order;
    const grid *ranks = open_grid(scratch, job->comm, n);
    const blocks own = scatter(scratch, ranks, matrix, n, n, ridge);
    const blocks side = scatter(scratch, ranks, vector, n, 1, 0);
    int info = 0;
    if (ranks->row >= 0)
        pdposv_("L", &n, &ONE, own.values, &ONE, &ONE, own.layout, side.values, &ONE, &ONE,
                side.layout, &info, 1);
    if (gs_any(job->comm, info != 0))
        return GS_FAIL(&job->error, "a least-squares problem has no single solution; "
                                    "raise its penalty");
    gather_last(job->comm, &side, n, 1, 1, vector);
    return GS_OK;
}
