// What a stage says of its memory before any data is read. The constants that no type gives are
// measured: tests/peers/bench_memory.py prints the estimates beside the peaks.
#pragma once

// In bytes.
typedef struct {
    double a_rank;  // however few meters it holds
    double a_meter; // on the rank that owns it
    // Forests grow on a table of all ranks' training meters, up to a cap.
    double table_share, table_row, table_room;
} gs_memory_rates;

typedef struct {
    gs_memory_rates rates;
    double columns;        // that the next stage gets
    double training_share; // of the meters, for one model
    double models;         // that are held at the end
} gs_memory_estimate;

// A network's weight, with its gradient, its moments and its best value.
enum { GS_BYTES_A_WEIGHT = 24 };
