// Quick 64-bit hashes, by which a reader recognises texts that it has parsed before.
#pragma once

#include "src/text/cell.h"

// Mixes the text of `cells[i * stride]` into the hash `tags[i]`. It reads at least 8 bytes of each
// cell.
void gs_tag_cells(const gs_cell *cells, int64_t stride, int64_t count, uint64_t *tags);
