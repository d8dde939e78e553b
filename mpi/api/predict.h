// Operations that only the library offers.
#pragma once

#include "mpi/api/operation.h"

extern const gs_operation gs_predict_operation, gs_importances_operation;
