#include "src/tree/panel_parts.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

#include <string.h>

// In the header's last lane. A list of n rows has LISTED + n.
enum { FORM = GS_LANES - 1, WHOLE = 0, NARROW = 1, LISTED = 2 };
enum { NARROW_BITS = 16, GRADIENT_SHIFT = 32 };

typedef struct {
    uint8_t bins[GS_LANES];
    gs_pair pair;
} listed_row;

enum { ROWS_A_LINE = sizeof(gs_panel_line) / (sizeof(listed_row)) };

// A longer list would take over half a panel's bytes, and longer to add.
static bool is_worth_listing(int64_t rows, int64_t lines) {
    return rows <= (lines - 1) / 2 * ROWS_A_LINE;
}

static int64_t lines_of_list(int64_t rows) {
    return 1 + gs_ceil_div(rows, ROWS_A_LINE);
}

int64_t gs_part_bytes(gs_panel_line *part, int64_t lines) {
    const int64_t form = part[0][FORM];
    return (int64_t)sizeof *part * (form == WHOLE    ? lines
                                    : form == NARROW ? 1 + gs_ceil_div(lines - 1, 2)
                                                     : lines_of_list(form - LISTED));
}

static void list_rows(const gs_bundled_rows *table, const int32_t *byte, const gs_entry *entries,
                      int64_t count, listed_row *restrict list) {
    bool side_by_side = true;
    for (int lane = 0; lane < GS_LANES; lane++)
        side_by_side &= byte[lane] == byte[0] + lane;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t *row = table->rows + entries[i].row * table->stride;
        list[i].pair = entries[i].pair;
        if (side_by_side)
            memcpy(list[i].bins, row + byte[0], GS_LANES);
        else
            for (int lane = 0; lane < GS_LANES; lane++)
                list[i].bins[lane] = row[byte[lane]];
    }
}

int64_t gs_write_parts(const gs_histogram_plan *plan, const gs_entry *entries, int64_t count,
                       gs_panel_line *parts) {
    // Each rank bundles in its own way, so no other could read its bins.
    if (count && (plan->rows->bundled || !is_worth_listing(count, plan->lines))) {
        gs_build_histogram(plan, entries, count, parts, plan->lines);
        return plan->lines;
    }
    gs_panel_line head = {[FORM] = LISTED + count};
    gs_sum_head(entries, count, head);
    for (int64_t p = 0; p < plan->panels; p++) {
        gs_panel_line *part = memcpy(parts + p * lines_of_list(count), head, sizeof head);
        if (count)
            list_rows(plan->rows, plan->byte + p * GS_LANES, entries, count,
                      (listed_row *)(part + 1));
    }
    return lines_of_list(count);
}

static void add_list(const listed_row *list, int64_t count, gs_panel_line *restrict bins) {
    for (int64_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (int lane = 0; lane < GS_LANES; lane++)
            bins[list[i].bins[lane]][lane] += list[i].pair;
}

GS_VECTORISED static void add_whole(const gs_pair *pairs, int64_t count, gs_pair *restrict sums) {
    for (int64_t i = 0; i < count; i++)
        sums[i] += pairs[i];
}

GS_VECTORISED static void add_narrow(const int32_t *pairs, int64_t count, gs_pair *restrict sums) {
    for (int64_t i = 0; i < count; i++)
        sums[i] +=
            (gs_pair)((uint64_t)(pairs[i] >> NARROW_BITS) << GRADIENT_SHIFT) + (uint16_t)pairs[i];
}

static void add_head(gs_panel_line *part, gs_panel_line head) {
    for (int lane = 0; lane < FORM; lane++)
        head[lane] += part[0][lane];
}

void gs_add_parts(gs_panel_line *const *parts, int count, int64_t lines, gs_panel_line *panel) {
    const int64_t values = (lines - 1) * GS_LANES;
    // The parts were written by other cores, so their first lines are all fetched at once.
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(parts[i]);
        __builtin_prefetch(parts[i] + 1);
    }
    for (int i = 0; i < count; i++) {
        const gs_pair *body = parts[i][1], form = parts[i][0][FORM];
        add_head(parts[i], panel[0]);
        if (form == WHOLE)
            add_whole(body, values, panel[1]);
        else if (form == NARROW)
            add_narrow((const int32_t *)body, values, panel[1]);
        else
            add_list((const listed_row *)body, form - LISTED, panel + 1);
    }
}

// Returns false if a sum does not fit. The gradient is signed, and the hessian is not.
GS_VECTORISED static bool make_narrow(const gs_pair *pairs, int64_t count,
                                      int32_t *restrict narrow) {
    const uint64_t sign = (uint64_t)1 << (GRADIENT_SHIFT + NARROW_BITS - 1);
    const uint64_t room = (uint64_t)UINT16_MAX << GRADIENT_SHIFT | UINT16_MAX;
    uint64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t pair = (uint64_t)pairs[i];
        used |= pair + sign;
        narrow[i] = (int32_t)(uint32_t)(pair >> GRADIENT_SHIFT << NARROW_BITS | (uint16_t)pair);
    }
    return !(used & ~room);
}

// Returns false, and writes nothing, unless all are lists and together still short.
static bool join_lists(gs_panel_line *const *parts, int count, int64_t lines,
                       gs_panel_line *joined) {
    int64_t rows = 0;
    for (int i = 0; i < count; i++)
        if (parts[i][0][FORM] < LISTED ||
            !is_worth_listing(rows += parts[i][0][FORM] - LISTED, lines))
            return false;
    gs_panel_line head = {[FORM] = LISTED + rows};
    char *next = (char *)(joined + 1);
    for (int i = 0; i < count; i++) {
        add_head(parts[i], head);
        next = mempcpy(next, parts[i] + 1, (parts[i][0][FORM] - LISTED) * sizeof(listed_row));
    }
    memcpy(joined, head, sizeof head);
    return true;
}

void gs_merge_parts(gs_panel_line *const *parts, int count, int64_t lines, gs_panel_line *merged) {
    if (join_lists(parts, count, lines, merged))
        return;
    _Alignas(64) gs_panel_line sum[1 + GS_BIN_SLOTS];
    memset(sum, 0, lines * sizeof *sum);
    gs_add_parts(parts, count, lines, sum);
    const bool fits = make_narrow(sum[1], (lines - 1) * GS_LANES, (int32_t *)merged[1]);
    sum[0][FORM] = fits ? NARROW : WHOLE;
    memcpy(merged, sum, (fits ? 1 : lines) * sizeof *sum);
}
