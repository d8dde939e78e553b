#include "src/tree/binned_columns.h"

#include "src/tree/bin_finder.h"
#include "src/tree/sweep.h"

gs_binned_columns gs_bin_columns(gs_pool *pool, const gs_bins *bins, const gs_rows *rows) {
    const int64_t stride = gs_cache_stride(rows->count);
    uint8_t *bytes = GS_NEW(pool, uint8_t, (bins->features * stride + GS_SWEPT_ROWS));
    gs_bin_rows(bins, rows, bytes, 1, stride);
    return (gs_binned_columns){
        .rows = rows->count, .features = bins->features, .stride = stride, .bins = bytes};
}
