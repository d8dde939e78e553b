// Theft of many kinds, and the honest changes that resemble it, as they would show in a real
// meter's readings. A model learns from them what tampering looks like.
#pragma once

#include "src/base/columns.h"
#include "src/base/random.h"

// The steps from `first` up to `end` of a meter's readings. Gaps stay where they are, and changed
// readings are rounded to `resolution` unless that is 0.
typedef struct {
    const gs_columns *period;
    float *readings;
    int64_t first, end;
    double resolution;
} gs_changed_span;

// Draws a kind of theft and its strength. Returns false if it took next to nothing.
bool gs_tamper(const gs_changed_span *span, gs_rng *rng);

// Solar panels, whose yield peaks in June or, `south` of the equator, in December.
void gs_add_solar_panels(const gs_changed_span *span, bool south, gs_rng *rng);
// Nobody at home: no use, or a small and even one.
void gs_add_absence(const gs_changed_span *span, gs_rng *rng);
// Another household, which uses more or less.
void gs_add_new_tenant(const gs_changed_span *span, gs_rng *rng);
