// The comparison tables of the three theft papers.
#pragma once

enum { GS_MOST_TABLES = 4 };

// As `compare` takes them: "METHOD[:option=value...],..." and "SHARE,...".
typedef struct {
    const char *title, *methods, *shares;
} gs_table_plan;

typedef struct {
    const char *preset; // whose protocol all the methods follow
    gs_table_plan tables[GS_MOST_TABLES];
} gs_paper;

#define GS_PAPER_NAMES "ssae-hddf|cnn-lg|xgb-indicators"
// In that order.
extern const gs_paper gs_papers[];
