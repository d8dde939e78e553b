// A table that an operation returns, such as the list of suspects. Each rank holds a run of its
// rows, which are made only when they are asked for, since there may be millions.
#pragma once

#include "src/base/pool.h"

#include <stdint.h>

// How a column's numbers are written: with so many decimals, or in one of these ways.
enum { GS_TEXT_CELLS = -1, GS_SHORTEST_FLOAT = -2, GS_NINE_DIGITS = -3 };

typedef struct {
    const char *name;
    int decimals; // 0 for whole numbers
} gs_result_column;

// An empty cell has a null text, or NaN.
typedef struct {
    const char *text;
    double number;
} gs_result_cell;

typedef struct {
    const char *name;
    const gs_result_column *columns;
    int64_t column_count;
    int64_t rows; // on this rank
    const void *self;
    // Fills cells that start out empty. Texts may be made in `pool`. It may be asked for a row
    // twice, and must give the same cells.
    void (*fill_row)(const void *self, int64_t row, gs_pool *pool, gs_result_cell *cells);
} gs_result_table;

void gs_result_row(const gs_result_table *table, int64_t row, gs_pool *pool, gs_result_cell *cells);

// Every list of suspects starts with these, so that one reader serves for all.
#define GS_FIRST_SUSPECT_COLUMNS                                                                   \
    {"rank", 0}, {"meter_id", GS_TEXT_CELLS}, {"probability", GS_NINE_DIGITS}, {"flagged", 0},     \
        {"visit", 0}, {"expected_recovery", 2}, {"onset", GS_TEXT_CELLS}, {"unbilled_kwh", 2},     \
        {"reason_1", GS_TEXT_CELLS}, {"reason_2", GS_TEXT_CELLS}, {"reason_3", GS_TEXT_CELLS}, {   \
        "note", GS_TEXT_CELLS                                                                      \
    }
