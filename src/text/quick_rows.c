// Splits rows 64 bytes at a time, with a bit for each byte. Whatever is intricate, and everything
// on a CPU without AVX2, is left to gs_split_row_plainly.
#include "text/rows.h"

#include "base/numeric.h"
#include "base/simd.h"

#ifdef GS_X86
#include <immintrin.h>

enum { PART = 64 };

typedef struct {
    uint64_t separators, line_ends, quotes, spaces;
} byte_kinds;

GS_AVX2 GS_INLINE uint64_t bits_of(__m256i flags, int half) {
    return (uint64_t)(uint32_t)_mm256_movemask_epi8(flags) << 32 * half;
}

GS_AVX2 GS_INLINE __m256i equal_to(__m256i bytes, char c) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(c));
}

GS_AVX2 GS_INLINE byte_kinds classify(const char *part, char separator) {
    byte_kinds kinds = {0};
    for (int half = 0; half < 2; half++) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)part + half);
        kinds.separators |= bits_of(equal_to(bytes, separator), half);
        kinds.line_ends |= bits_of(equal_to(bytes, '\n') | equal_to(bytes, '\r'), half);
        kinds.quotes |= bits_of(equal_to(bytes, '"'), half);
        // The comparison is signed, so it also finds the bytes of wide spaces.
        kinds.spaces |= bits_of(_mm256_cmpgt_epi8(_mm256_set1_epi8('!'), bytes), half);
    }
    kinds.spaces &= ~(kinds.separators | kinds.line_ends);
    return kinds;
}

// Each stop ends `*cell` and starts the next. Going in eights spares most unpredictable branches,
// at the price of writing a few cells too many.
GS_AVX2 GS_INLINE gs_cell *add_cells(gs_cell *cell, const char *part, uint64_t stops) {
    gs_cell *const after = cell + __builtin_popcountll(stops);
    int64_t start = cell->text - part;
    do {
        for (int i = 0; i < 8; i++, cell++, stops &= stops - 1) {
            const int64_t stop = (int64_t)_tzcnt_u64(stops);
            cell->size = stop - start;
            cell[1].text = part + (start = stop + 1);
        }
    } while (cell < after);
    return after;
}

GS_AVX2 static const char *split_row(gs_csv_row *row, const char *at, const char *end) {
    gs_cell *cell = row->cells;
    cell->text = at;
    uint64_t spaces = 0, line_ends = 0;
    for (const char *part = at; !line_ends; part += PART) {
        const byte_kinds kinds = classify(part, row->separator);
        line_ends = kinds.line_ends;
        const uint64_t within = line_ends ^ (line_ends - 1); // up to the first line end, or all
        if (kinds.quotes & within || cell - row->cells + PART > row->capacity)
            return gs_split_row_plainly(row, at, end);
        spaces |= kinds.spaces & within;
        cell = add_cells(cell, part, (kinds.separators | line_ends) & within);
    }
    row->count = cell - row->cells;
    if (spaces)
        gs_trim_cells(row->cells, row->count);
    return cell->text;
}

// Cuts at every separator and line end, until there are enough cells. Returns what else it saw.
GS_AVX2 static byte_kinds split_blindly(gs_csv_row *row, const char *at, const char *end,
                                        int64_t enough) {
    const gs_cell *last = row->cells + gs_min(enough - 1, row->capacity - PART);
    gs_cell *cell = row->cells;
    cell->text = at;
    byte_kinds seen = {0};
    for (const char *part = at; part < end && cell <= last; part += PART) {
        const byte_kinds kinds = classify(part, row->separator);
        const uint64_t within = _bzhi_u64(UINT64_MAX, (unsigned)gs_min(end - part, PART));
        seen.quotes |= kinds.quotes;
        seen.spaces |= kinds.spaces;
        cell = add_cells(cell, part, (kinds.separators | kinds.line_ends) & within);
    }
    row->count = cell - row->cells;
    return seen;
}

static bool is_even_row(const gs_cell *cells, int64_t width, int64_t stride, char separator) {
    bool even = cells[width - 1].text[cells[width - 1].size] != separator;
    for (int64_t i = 1; i < width; i++)
        even &= cells[i].text[-1] == separator;
    return even && (stride == width || gs_ends_line(*cells[width].text));
}

// False unless every quote in the text is one of a pair around a whole cell.
GS_AVX2 static bool unquote(gs_cell *cells, int64_t count, const char *at, const char *end) {
    int64_t quotes = 0;
    for (; at < end; at++)
        quotes += *at == '"';
    for (gs_cell *cell = cells; cell < cells + count; cell++)
        if (cell->size >= 2 && cell->text[0] == '"' && cell->text[cell->size - 1] == '"') {
            *cell = (gs_cell){cell->text + 1, cell->size - 2};
            quotes -= 2;
        }
    return !quotes;
}

static gs_even_rows split_even_rows(gs_csv_row *row, const char *at, const char *end, int64_t width,
                                    int64_t most, const char **starts) {
    const byte_kinds seen = split_blindly(row, at, end, most * (width + 1));
    // The LF of a CRLF ends one more cell, which is empty.
    gs_even_rows rows = {0, width + (row->count > width && gs_ends_line(*row->cells[width].text))};
    most = gs_min(most, row->count / rows.stride);
    for (const gs_cell *cells = row->cells;
         rows.count < most && is_even_row(cells, width, rows.stride, row->separator);)
        starts[++rows.count] = (cells += rows.stride)->text;
    if (seen.quotes && !unquote(row->cells, rows.count * rows.stride, at, starts[rows.count]))
        rows.count = 0;
    if (seen.spaces)
        gs_trim_cells(row->cells, rows.count * rows.stride);
    return rows;
}
#endif

const char *gs_split_row(gs_csv_row *row, const char *at, const char *end) {
#ifdef GS_X86
    if (row->vector_code)
        return split_row(row, at, end);
#endif
    return gs_split_row_plainly(row, at, end);
}

gs_even_rows gs_split_even_rows(gs_csv_row *row, const char *at, const char *end, int64_t width,
                                int64_t most, const char **starts) {
    starts[0] = at;
#ifdef GS_X86
    if (row->vector_code)
        return split_even_rows(row, at, end, width, most, starts);
#else
    (void)row, (void)end, (void)most;
#endif
    return (gs_even_rows){0, width};
}
