// Rows are binned a tile at a time. A tile of 64 rows and 16 features is transposed, so that a
// vector holds one feature of many rows. Those rows then descend the feature's search tree
// together, one level per step and without branches.
#include "src/tree/bin_finder.h"

#include "src/base/numeric.h"
#include "src/tree/small_table.h"

#include <math.h>
#include <string.h>

enum { SEARCHES_AT_ONCE = 8, COUNTED_DEPTH = 5, LEAST_NODES = 16 };

enum { TILE_FEATURES = 16, TILE_ROWS = 64 };

// Must be aligned to 64 bytes.
typedef float row_tile[TILE_FEATURES][TILE_ROWS];

gs_bin_finder gs_bin_finder_create(gs_pool *pool, const gs_feature_bins *bins) {
    int depth = 0;
    while (1 << depth < bins->last_bin)
        depth++;
    float *edge = GS_NEW(pool, float, gs_max(1 << depth, LEAST_NODES));
    for (int level = 0; level < depth; level++)
        for (int n = 0; n < 1 << level; n++)
            edge[(1 << level) + n] = bins->upper[(2 * n + 1) << (depth - 1 - level)];
    const int fan = depth > 6 ? 16 : 8;
    float *sorted = GS_NEW(pool, float, fan *(fan + 1));
    for (int i = 0; i < fan * fan; i++)
        sorted[fan + i] = bins->upper[gs_min(i + 1, GS_BIN_SLOTS - 1)];
    for (int i = 0; i < fan; i++)
        sorted[i] = sorted[fan + fan * i + fan - 1];
    return (gs_bin_finder){depth, edge, sorted};
}

#ifdef GS_X86
enum { SIDE = TILE_FEATURES, FETCHED_AHEAD = 2 * SIDE };

// The tile must be full.
GS_AVX2 static void load_avx2(const gs_rows *rows, int64_t first_row, int64_t first_feature,
                              row_tile tile) {
    for (int first = 0; first < TILE_ROWS; first += 8) {
        const float *row[8];
        for (int i = 0; i < 8; i++) {
            row[i] = gs_row(rows, first_row + first + i) + first_feature;
            __builtin_prefetch(row[i] + FETCHED_AHEAD, 0, 2);
        }
        for (int f = 0; f < TILE_FEATURES; f += 4) {
            __m256 two[4]; // four features of rows i and i + 4
            for (int i = 0; i < 4; i++)
                two[i] = _mm256_loadu2_m128(row[i + 4] + f, row[i] + f);
            const __m256 low[] = {_mm256_unpacklo_ps(two[0], two[1]),
                                  _mm256_unpacklo_ps(two[2], two[3])};
            const __m256 high[] = {_mm256_unpackhi_ps(two[0], two[1]),
                                   _mm256_unpackhi_ps(two[2], two[3])};
            _mm256_store_ps(&tile[f][first], _mm256_shuffle_ps(low[0], low[1], 0x44));
            _mm256_store_ps(&tile[f + 1][first], _mm256_shuffle_ps(low[0], low[1], 0xee));
            _mm256_store_ps(&tile[f + 2][first], _mm256_shuffle_ps(high[0], high[1], 0x44));
            _mm256_store_ps(&tile[f + 3][first], _mm256_shuffle_ps(high[0], high[1], 0xee));
        }
    }
}

// Puts the values at even positions first and those at odd positions last, which rotates the bits
// of each value's position by one. Four such rotations transpose a square of 16 by 16.
GS_AVX512 GS_INLINE void deinterleave(const __m512 *from, __m512 *to) {
    const __m512i even =
        _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    const __m512i odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
    for (int i = 0; i < SIDE / 2; i++) {
        to[i] = _mm512_permutex2var_ps(from[2 * i], even, from[2 * i + 1]);
        to[SIDE / 2 + i] = _mm512_permutex2var_ps(from[2 * i], odd, from[2 * i + 1]);
    }
}

GS_AVX512 static void load_avx512(const gs_rows *rows, int64_t first_row, int64_t first_feature,
                                  int64_t features_left, row_tile tile) {
    const __mmask16 present = (__mmask16)((1u << gs_min(SIDE, features_left)) - 1);
    const int64_t ahead = gs_min(FETCHED_AHEAD, features_left);
    for (int first = 0; first < TILE_ROWS; first += SIDE) {
        __m512 square[2][SIDE];
        for (int i = 0; i < SIDE; i++) {
            const float *row = gs_row(rows, first_row + first + i) + first_feature;
            __builtin_prefetch(row + ahead, 0, 2);
            square[0][i] = _mm512_maskz_loadu_ps(present, row);
        }
        deinterleave(square[0], square[1]);
        deinterleave(square[1], square[0]);
        deinterleave(square[0], square[1]);
        deinterleave(square[1], square[0]);
        for (int f = 0; f < SIDE; f++)
            _mm512_store_ps(&tile[f][first], square[0][f]);
    }
}
#endif

// Transposes the rows from `first_row` on and the features from `first_feature` on into the tile.
// Places past the last row or feature get zeros.
static void load_tile(gs_simd simd, const gs_rows *rows, int64_t first_row, int64_t first_feature,
                      int64_t features, row_tile tile) {
    const int64_t height = gs_min(TILE_ROWS, rows->count - first_row);
    const int64_t width = gs_min(TILE_FEATURES, features - first_feature);
#ifdef GS_X86
    if (simd == GS_SIMD_AVX512 && height == TILE_ROWS) {
        load_avx512(rows, first_row, first_feature, features - first_feature, tile);
        return;
    }
    if (simd == GS_SIMD_AVX2 && height == TILE_ROWS && width == TILE_FEATURES) {
        load_avx2(rows, first_row, first_feature, tile);
        return;
    }
#endif
    (void)simd;
    if (height < TILE_ROWS || width < TILE_FEATURES)
        memset(tile, 0, sizeof(row_tile));
    for (int64_t i = 0; i < height; i++) {
        const float *row = gs_row(rows, first_row + i) + first_feature;
        for (int64_t f = 0; f < width; f++)
            tile[f][i] = row[f];
    }
}

// Fills `bin[TILE_ROWS]`.
typedef void column_search(gs_bin_finder finder, const float *values, uint8_t *bin);

// With few edges, it is faster to count those below a value, in vectors, than to search.
GS_VECTORISED static void count_edges(gs_bin_finder finder, const float *values,
                                      uint8_t *restrict bin) {
    int32_t below[TILE_ROWS];
    for (int i = 0; i < TILE_ROWS; i++)
        below[i] = !isnan(values[i]);
    for (int n = 1; n < 1 << finder.depth; n++)
        for (int i = 0; i < TILE_ROWS; i++)
            below[i] += values[i] > finder.edge[n];
    for (int i = 0; i < TILE_ROWS; i++)
        bin[i] = (uint8_t)below[i];
}

// Several searches advance together, since each is a chain of dependent loads.
static void search_plain(gs_bin_finder finder, const float *values, uint8_t *bin) {
    if (finder.depth <= COUNTED_DEPTH) {
        count_edges(finder, values, bin);
        return;
    }
    for (int first = 0; first < TILE_ROWS; first += SEARCHES_AT_ONCE) {
        uint64_t node[SEARCHES_AT_ONCE];
        for (int i = 0; i < SEARCHES_AT_ONCE; i++)
            node[i] = 1;
        for (int level = 0; level < finder.depth; level++)
#pragma GCC unroll 8
            for (int i = 0; i < SEARCHES_AT_ONCE; i++)
                node[i] = 2 * node[i] + (values[first + i] > finder.edge[node[i]]);
        for (int i = 0; i < SEARCHES_AT_ONCE; i++)
            bin[first + i] = (uint8_t)(node[i] - (1u << finder.depth) + !isnan(values[first + i]));
    }
}

#ifdef GS_X86
GS_AVX2 GS_INLINE int count_below(const float *edges, int fan, __m256 value) {
    const __m256 low = _mm256_cmp_ps(_mm256_load_ps(edges), value, _CMP_LT_OQ);
    if (fan == 8)
        return __builtin_popcount((unsigned)_mm256_movemask_ps(low));
    const __m256 high = _mm256_cmp_ps(_mm256_load_ps(edges + 8), value, _CMP_LT_OQ);
    return __builtin_popcount((unsigned)_mm256_movemask_epi8(
               _mm256_packs_epi32(_mm256_castps_si256(low), _mm256_castps_si256(high)))) /
           2;
}

GS_AVX2 GS_INLINE void search_two_levels(const float *sorted, int fan, const float *values,
                                         uint8_t *restrict bin) {
#pragma GCC unroll 4
    for (int i = 0; i < TILE_ROWS; i++) {
        const __m256 value = _mm256_broadcast_ss(values + i);
        const int first = fan * count_below(sorted, fan, value);
        bin[i] = (uint8_t)(first + count_below(sorted + fan + first, fan, value));
    }
    for (int i = 0; i < TILE_ROWS; i++)
        bin[i] += !isnan(values[i]);
}

// AVX2 has no fast look-up in a table, so here a vector holds edges, and each value takes two
// steps.
GS_AVX2 static void search_avx2(gs_bin_finder finder, const float *values, uint8_t *bin) {
    if (finder.depth < COUNTED_DEPTH)
        count_edges(finder, values, bin);
    else if (finder.depth > 6)
        search_two_levels(finder.sorted, 16, values, bin);
    else
        search_two_levels(finder.sorted, 8, values, bin);
}

// The edge of each lane's node. A level's edges are contiguous, and those of the first four levels
// fit in one vector.
GS_AVX512 GS_INLINE __m512 edges_at(const float *edge, int level, __m512i node) {
    return level < 4    ? gs_pick_of_16(edge, node)
           : level == 4 ? gs_pick_of_16(edge + 16, node)
           : level == 5 ? gs_pick_of_32(edge + 32, node)
           : level == 6 ? gs_pick_of_64(edge + 64, node)
                        : gs_pick_of_128(edge + 128, node);
}

GS_AVX512 static void search_avx512(gs_bin_finder finder, const float *values, uint8_t *bin) {
    enum { VECTORS = TILE_ROWS / 16 };
    const __m512i one = _mm512_set1_epi32(1);
    __m512 value[VECTORS];
    __m512i node[VECTORS];
    for (int v = 0; v < VECTORS; v++) {
        value[v] = _mm512_load_ps(values + 16 * v);
        node[v] = one;
    }
#pragma GCC unroll 8
    for (int level = 0; level < 8; level++) {
        if (level == finder.depth)
            break;
        for (int v = 0; v < VECTORS; v++) {
            const __mmask16 above =
                _mm512_cmp_ps_mask(value[v], edges_at(finder.edge, level, node[v]), _CMP_GT_OQ);
            const __m512i left = _mm512_add_epi32(node[v], node[v]);
            node[v] = _mm512_mask_add_epi32(left, above, left, one);
        }
    }
    const __m512i to_bin = _mm512_set1_epi32(1 - (1 << finder.depth));
    for (int v = 0; v < VECTORS; v++) {
        const __mmask16 present = _mm512_cmp_ps_mask(value[v], value[v], _CMP_ORD_Q);
        _mm_storeu_si128((__m128i *)bin + v,
                         _mm512_cvtepi32_epi8(_mm512_maskz_add_epi32(present, node[v], to_bin)));
    }
}
#endif

static column_search *search_for(gs_simd simd) {
#ifdef GS_X86
    if (simd != GS_SIMD_PLAIN)
        return simd == GS_SIMD_AVX512 ? search_avx512 : search_avx2;
#endif
    (void)simd;
    return search_plain;
}

void gs_find_bins(const gs_bin_finder *finders, int64_t features, const gs_rows *rows, uint8_t *out,
                  int64_t row_stride, int64_t feature_stride) {
    const gs_simd simd = gs_simd_level();
    column_search *const search = search_for(simd);
    _Alignas(64) row_tile tile;
    for (int64_t first = 0; first < rows->count; first += TILE_ROWS) {
        const int64_t count = gs_min(TILE_ROWS, rows->count - first);
        const bool in_place = row_stride == 1 && count == TILE_ROWS;
        for (int64_t f = 0; f < features; f++) {
            if (f % TILE_FEATURES == 0)
                load_tile(simd, rows, first, f, features, tile);
            uint8_t bin[TILE_ROWS], *to = out + first * row_stride + f * feature_stride;
            search(finders[f], tile[f % TILE_FEATURES], in_place ? to : bin);
            for (int64_t i = 0; !in_place && i < count; i++)
                to[i * row_stride] = bin[i];
        }
    }
}

void gs_bin_rows(const gs_bins *bins, const gs_rows *rows, uint8_t *out, int64_t row_stride,
                 int64_t feature_stride) {
    GS_SCRATCH(scratch);
    gs_bin_finder *finders = GS_NEW(scratch, gs_bin_finder, bins->features);
    for (int64_t f = 0; f < bins->features; f++)
        finders[f] = gs_bin_finder_create(scratch, &bins->of[f]);
    gs_find_bins(finders, bins->features, rows, out, row_stride, feature_stride);
}
