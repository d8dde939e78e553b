// Formats numbers for people to read.
#pragma once

typedef struct {
    char text[64];
} gs_figure;

// Three significant digits, or all the digits before the point: 0.0421, 6.5, 12,345.
gs_figure gs_amount(double value);
// Formats a share, as in 0.4% or 71%. A share between 0 and 1 is never rounded to 0% or 100%.
gs_figure gs_percent(double share);
