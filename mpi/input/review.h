// Looks over each meter's readings as they pass, for what their cells alone do not show.
#pragma once

#include "mpi/data/source.h"
#include "src/readings/assembler.h"

typedef struct {
    double to_kwh;                     // what each reading is multiplied by
    const gs_assembly_counts *in_text; // on this rank; null for a data set
    bool drops_bills;    // among daily readings, which would take each for a day's use
    bool sums_to_months; // later on, so that the user needs no advice on bills
    enum { GS_TAKE_REGISTERS, GS_NOTE_REGISTERS, GS_REFUSE_REGISTERS } registers; // if unmarked
    bool expects_registers; // so fewer rises show them
} gs_review;

// Not collective. The source says what it found, or fails, with the last block of its first whole
// pass.
gs_source gs_source_review(gs_pool *pool, const gs_source *source, gs_review review);
