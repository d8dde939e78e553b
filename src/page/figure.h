// Numbers as people read them.
#pragma once

typedef struct {
    char text[64];
} gs_figure;

// Three significant digits, or every whole one: 0.0421, 6.5, 12,345.
gs_figure gs_amount(double value);
// Of a share: 0.4%, 71%. Only none is 0%, and only all is 100%.
gs_figure gs_percent(double share);
