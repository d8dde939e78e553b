#include "src/tree/bundles.h"

#include "src/base/numeric.h"

enum { OPEN_BUNDLES = 32, SAMPLED_ROWS = 1024, BLOCK_ROWS = 256 };

typedef struct {
    int32_t byte, next_offset; // an offset of 0 marks a bundle not yet opened
    uint64_t *taken;           // a bit for each row in which some member is unusual
} bundle;

// Returns the bin that holds over half of the first rows, or -1 if there is none.
static int find_usual_bin(const uint8_t *column, int64_t rows) {
    const int64_t sampled = gs_min(rows, SAMPLED_ROWS);
    int64_t counts[GS_BIN_SLOTS] = {0};
    for (int64_t i = 0; i < sampled; i++)
        if (++counts[column[i]] > sampled / 2)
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

// Greedy packing: each sparse feature joins the first of the last OPEN_BUNDLES bundles that has
// enough free values and no conflict with it, or else starts a new one. Returns the bytes in a row.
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
        bundle *chosen = open;
        while (chosen < open + OPEN_BUNDLES && !has_room(chosen, slots, marks, words))
            chosen++;
        if (chosen == open + OPEN_BUNDLES) {
            chosen = &open[opened++ % OPEN_BUNDLES];
            gs_release(chosen->taken);
            *chosen = (bundle){bytes++, 1, GS_NEW(scratch, uint64_t, words)};
        }
        of[f] = (gs_placement){chosen->byte, (uint8_t)chosen->next_offset, (uint8_t)usual_bin};
        chosen->next_offset += slots;
        for (int64_t w = 0; w < words; w++)
            chosen->taken[w] |= marks[w];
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
    // Unbundling each histogram takes time too, so bundles must save over an eighth of the bytes.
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
    return (gs_bundled_rows){
        .bytes = bytes, .stride = stride, .rows = rows, .of = of, .bundled = bundled};
}
