// A part is what some rows add to one panel of a histogram, in a form that can pass between ranks.
//
// A panel takes the same bytes however few rows it sums, and most nodes of a tree hold few of one
// rank's rows. So a part takes whichever of three forms is short: a list of the rows' bins and
// pairs; a panel with 16 bits for each gradient and hessian; or the panel itself. None loses
// anything. A part starts with the panel's header, whose last lane tells the form.
#pragma once

#include "src/tree/histogram.h"

// At most those of a panel, and a multiple of a line's.
int64_t gs_part_bytes(gs_panel_line *part, int64_t lines);

// Writes a part for each of the plan's panels, one after another. They are equally long, and it
// returns the lines of one.
int64_t gs_write_parts(const gs_histogram_plan *plan, const gs_entry *entries, int64_t count,
                       gs_panel_line *parts);

// Adds the parts to the panel.
void gs_add_parts(gs_panel_line *const *parts, int count, int64_t lines, gs_panel_line *panel);
// Writes their sum as one part. `merged` needs the room of a panel.
void gs_merge_parts(gs_panel_line *const *parts, int count, int64_t lines, gs_panel_line *merged);
