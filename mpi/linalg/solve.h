// Symmetric problems, solved by ScaLAPACK on a process grid.
// Every rank passes the same `matrix[order][order]`, and gets the same answer.
#pragma once

#include "mpi/job/job.h"

// Collective. The `count` largest eigenvalues, largest first, and their unit eigenvectors as the
// rows of `vectors[count][order]`. The largest entry of each vector is positive.
gs_status gs_symmetric_eigen(gs_job *job, const double *matrix, int64_t order, int64_t count,
                             double *values, double *vectors);

// Collective. Replaces `vector` by the x for which (matrix + ridge I) x = vector.
// Fails unless that sum is positive definite.
gs_status gs_ridge_solve(gs_job *job, const double *matrix, int64_t order, double ridge,
                         double *vector);
