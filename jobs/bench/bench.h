// `bench`: an operation of the program alone, which prints each row as it is measured.
#pragma once

#include "mpi/api/operation.h"

extern const gs_operation gs_bench_operation;
