// What a model looks at and how it learned, as a section of a page.
#pragma once

#include "mpi/model/model.h"
#include "src/page/page.h"

// Not collective.
void gs_page_model(gs_page *page, const gs_model *model);
