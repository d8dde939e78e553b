#include "src/tree/bundles.h"

#include "src/base/numeric.h"

enum { OPEN_BUNDLES = 32, GLANCED_ROWS = 1024, BLOCK_ROWS = 256 };

typedef struct {
    int32_t byte, next_offset; // an offset of 0 marks a bundle not yet opened
    uint64_t *taken;           // a bit for each row in which some member is unusual
} bundle;

// The bin of most of the first rows, or -1 if there is none.
static int find_usual_bin(const uint8_t *column, int64_t rows) {
    const int64_t glanced = gs_min(rows, GLANCED_ROWS);
    int64_t counts[GS_BIN_SLOTS] = {0};
    for (int64_t i = 0; i < glanced; i++)
        if (++counts[column[i]] > glanced / 2)
            return column[i];
    return -1;
}

static void mark_unusual(const uint8_t *column, int64_t rows, int usual_bin, uint64_t *marks) {
    for (int64_t first = 0; first < rows; first += 64) {
        uint64_t word = 0;
        for (int64_t i = 0; i < gs_min(64, rows - first); i++)
            word |= (uint64_t)(column[first + i] != usual_bin) << i;
        marks[first / 64] = word;
    }
}

static bool has_room(const bundle *open, int slots, const uint64_t *marks, int64_t words) {
    if (!open->next_offset || open->next_offset + slots > GS_BIN_SLOTS)
        return false;
    for (int64_t w = 0; w < words; w++)
        if (open->taken[w] & marks[w])
            return false;
    return true;
}

// Each sparse feature joins the first recent bundle that has room. Returns the bytes in a row.
static int32_t place_features(const gs_bins *bins, const gs_binned_columns *columns,
                              gs_placement *of) {
    GS_SCRATCH(scratch);
    const int64_t words = gs_ceil_div(columns->rows, 64);
    uint64_t *marks = GS_NEW(scratch, uint64_t, words);
    bundle open[OPEN_BUNDLES] = {{0}};
    int32_t bytes = 0, opened = 0;
    for (int64_t f = 0; f < columns->features; f++) {
        const int slots = bins->of[f].last_bin + 1;
        const int usual_bin = find_usual_bin(gs_column(columns, f), columns->rows);
        if (usual_bin < 0 || slots >= GS_BIN_SLOTS / 2) {
            of[f] = (gs_placement){.byte = bytes++};
            continue;
        }
        mark_unusual(gs_column(columns, f), columns->rows, usual_bin, marks);
        bundle *home = open;
        while (home < open + OPEN_BUNDLES && !has_room(home, slots, marks, words))
            home++;
        if (home == open + OPEN_BUNDLES) {
            home = &open[opened++ % OPEN_BUNDLES];
            gs_release(home->taken);
            *home = (bundle){bytes++, 1, GS_NEW(scratch, uint64_t, words)};
        }
        of[f] = (gs_placement){home->byte, (uint8_t)home->next_offset, (uint8_t)usual_bin};
        home->next_offset += slots;
        for (int64_t w = 0; w < words; w++)
            home->taken[w] |= marks[w];
    }
    return bytes;
}

static void store_feature(const uint8_t *restrict bin, int64_t count, gs_placement place,
                          uint8_t *restrict out, int64_t stride) {
    if (!place.offset)
        for (int64_t i = 0; i < count; i++)
            out[i * stride] = bin[i];
    else
        for (int64_t i = 0; i < count; i++)
            out[i * stride] |= bin[i] == place.usual_bin ? 0 : bin[i] + place.offset;
}

gs_bundled_rows gs_bundle_rows(gs_pool *pool, const gs_bins *bins, const gs_binned_columns *columns,
                               bool may_bundle) {
    gs_placement *of = GS_NEW(pool, gs_placement, columns->features);
    int64_t bytes = may_bundle ? place_features(bins, columns, of) : columns->features;
    // Parting a bundled histogram takes time too, which a few bytes saved would not repay.
    const bool bundled = bytes < columns->features - columns->features / 8;
    if (!bundled)
        for (bytes = 0; bytes < columns->features; bytes++)
            of[bytes] = (gs_placement){.byte = (int32_t)bytes};
    const int64_t stride = bytes <= 32 ? bytes : gs_cache_stride(bytes);
    uint8_t *rows = gs_alloc(pool, columns->rows, stride);
    for (int64_t first = 0; first < columns->rows; first += BLOCK_ROWS)
        for (int64_t f = 0; f < columns->features; f++)
            store_feature(gs_column(columns, f) + first, gs_min(BLOCK_ROWS, columns->rows - first),
                          of[f], rows + first * stride + of[f].byte, stride);
    return (gs_bundled_rows){bytes, stride, rows, of, bundled};
}
