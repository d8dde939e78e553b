// One HTML file that needs no network and runs no script. Every text given here is escaped.
#pragma once

#include "src/page/chart.h"

typedef struct {
    gs_pool *pool;
    gs_text body, contents;
    int sections;
} gs_page;

gs_page gs_page_create(gs_pool *pool);
// The whole document.
gs_text gs_page_finish(const gs_page *page, const char *title, const char *subtitle);

// Starts a section, which the table of contents links to.
void gs_page_section(gs_page *page, const char *title);
void gs_page_text(gs_page *page, const char *format, ...) GS_PRINTF(2);
// A paragraph that stands out.
void gs_page_warning(gs_page *page, const char *text);

// Tiles and figures flow side by side between these two.
void gs_page_begin_row(gs_page *page);
void gs_page_end_row(gs_page *page);
// One large figure and what it is.
void gs_page_tile(gs_page *page, const char *figure, const char *meaning);
// The caption may be null.
void gs_page_chart(gs_page *page, const gs_chart *chart, const char *caption);
// One bar for each name, as long as its share.
void gs_page_bars(gs_page *page, const char *const *names, const double *shares, int count);

// The cells of a row end with a null. All columns but the first hold figures.
void gs_page_begin_table(gs_page *page, const char *const *headings);
void gs_page_table_row(gs_page *page, const char *const *cells);
void gs_page_end_table(gs_page *page);

#define GS_CELLS(...) ((const char *const[]){__VA_ARGS__, NULL})
