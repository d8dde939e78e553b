// The section of a report on the readings that were scored.
#pragma once

#include "mpi/inspect/inspection.h"
#include "src/page/page.h"

void gs_page_data_quality(gs_page *page, const gs_inspection *inspection);
