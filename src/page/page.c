#include "src/page/page.h"

#include "src/page/escape.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static const char STYLE[] =
    "*{box-sizing:border-box}"
    "body{margin:0;background:#f3f5f8;color:#1c2733;font:15px/1.45 system-ui,sans-serif}"
    "header{background:#14304d;color:#fff}"
    "header>div,main{max-width:1120px;margin:auto;padding:20px 24px}"
    "header p{margin:4px 0 12px;color:#c5d3e2;max-width:none;overflow-wrap:anywhere}"
    "nav a{color:#fff;margin-right:20px;display:inline-block}"
    "h1{margin:0;font-size:26px}h2{margin:36px 0 8px;font-size:20px}"
    "h3{margin:0 0 8px;font-size:17px}"
    "p{margin:8px 0;max-width:62em}a{color:#1565a8}"
    "h3 bdi{white-space:pre-wrap;overflow-wrap:anywhere}td bdi{white-space:pre}"
    ".warning{max-width:none;padding:10px 14px;background:#fff6e0;border-left:4px solid #d9960b}"
    ".row{display:flex;flex-wrap:wrap;gap:14px;margin:14px 0}"
    ".tile,.row>figure,.table,article{background:#fff;border:1px solid #dde3ea;border-radius:6px}"
    ".tile{flex:1 1 150px;padding:12px 16px;color:#4a5766;font-size:14px}"
    ".tile b{display:block;color:#1c2733;font-size:26px;font-weight:600}"
    "figure{margin:0;min-width:0}.row>figure{flex:0 1 calc(50% - 7px);padding:14px}"
    "figcaption,small{color:#5b6877;font-size:13px}"
    "figcaption{margin:4px 0}.customer{display:block;min-width:240px}"
    "svg{display:block;width:100%;height:auto}"
    ".table{margin:14px 0;overflow-x:auto}.row>.table{flex:1 1 300px;margin:0;align-self:start}"
    "table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}"
    "th,td{padding:6px 12px;text-align:right;vertical-align:top}"
    "td{border-top:1px solid #edf0f4;white-space:nowrap}"
    "th{color:#4a5766;font-weight:600;vertical-align:bottom}"
    "th:first-child,td:first-child,.words{text-align:left;white-space:normal}"
    ".long{max-height:80vh;overflow-y:auto}.long th{position:sticky;top:0;background:#fff}"
    ".long td:last-child{min-width:260px;width:50%}"
    ".bars tr:first-child td{border:0}.bars td:last-child{width:45%}"
    ".bars i{display:block;height:12px;margin-top:4px;background:#1565a8;border-radius:2px}"
    ".note{display:inline-block;margin:2px 6px 2px 0;padding:0 8px;border-radius:10px;"
    "background:#fff0cc;color:#5e4300;font-size:13px}"
    "article{margin:14px 0;padding:16px;break-inside:avoid}"
    "article ol{margin:6px 0;padding-left:22px}"
    ".plots{display:flex;flex-wrap:wrap;gap:14px;margin-top:8px}"
    ".plots figure{flex:1 1 190px;max-width:220px}"
    ".plots figure:first-child{flex:4 1 480px;max-width:none}"
    "@media(max-width:760px){.row>figure{flex-basis:100%}}"
    "@media print{body{background:none}nav{display:none}figure,tr{break-inside:avoid}"
    ".long{max-height:none}h2{break-after:avoid}*{print-color-adjust:exact}}";

gs_page gs_page_create(gs_pool *pool) {
    gs_page page = {pool, {.pool = pool}, {.pool = pool}};
    gs_text_append(&page.body, "", 0);
    gs_text_append(&page.contents, "", 0);
    return page;
}

gs_text gs_page_finish(const gs_page *page, const char *title, const char *subtitle) {
    gs_text html = {.pool = page->pool};
    const char *heading = gs_escaped(page->pool, title);
    gs_text_add(&html,
                "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
                "<meta http-equiv='Content-Security-Policy' "
                "content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
                "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
                "<title>%s</title><style>%s</style></head>\n"
                "<body><header><div><h1>%s</h1><p>%s</p><nav>%s</nav></div></header>\n"
                "<main>\n%s</main></body></html>\n",
                heading, STYLE, heading, gs_escaped(page->pool, subtitle), page->contents.bytes,
                page->body.bytes);
    return html;
}

static void add_element(gs_page *page, const char *tag, const char *text) {
    GS_SCRATCH(scratch);
    gs_text_add(&page->body, "<%s>%s</%s>\n", tag, gs_escaped(scratch, text), tag);
}

void gs_page_section(gs_page *page, const char *title) {
    const char *escaped = gs_escaped(page->pool, title);
    page->sections++;
    gs_text_add(&page->contents, "<a href='#part-%d'>%s</a>", page->sections, escaped);
    gs_text_add(&page->body, "<h2 id='part-%d'>%s</h2>\n", page->sections, escaped);
}

void gs_page_text(gs_page *page, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_element(page, "p", text);
}

void gs_page_warning(gs_page *page, const char *text) {
    gs_text_add(&page->body, "<p class='warning'>%s</p>\n", gs_escaped(page->pool, text));
}

void gs_page_begin_row(gs_page *page) {
    gs_text_add(&page->body, "<div class='row'>\n");
}

void gs_page_end_row(gs_page *page) {
    gs_text_add(&page->body, "</div>\n");
}

void gs_page_tile(gs_page *page, const char *figure, const char *meaning) {
    gs_text_add(&page->body, "<div class='tile'><b>%s</b>%s</div>\n",
                gs_escaped(page->pool, figure), gs_escaped(page->pool, meaning));
}

void gs_page_chart(gs_page *page, const gs_chart *chart, const char *caption) {
    gs_text_add(&page->body, "<figure>");
    gs_chart_draw(&page->body, chart);
    if (caption)
        add_element(page, "figcaption", caption);
    gs_text_add(&page->body, "</figure>\n");
}

void gs_page_bars(gs_page *page, const char *const *names, const double *shares, int count) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, shares[i]);
    gs_text_add(&page->body, "<div class='table'><table class='bars'>\n");
    for (int i = 0; i < count; i++)
        gs_text_add(&page->body, "<tr><td>%s<td>%s<td><i style='width:%.1f%%'></i></tr>\n",
                    gs_escaped(page->pool, names[i]), gs_percent(shares[i]).text,
                    largest > 0 ? 100 * shares[i] / largest : 0);
    gs_page_end_table(page);
}

static void add_cells(gs_page *page, const char *tag, const char *const *cells) {
    gs_text_add(&page->body, "<tr>");
    for (; *cells; cells++)
        add_element(page, tag, *cells);
    gs_text_add(&page->body, "</tr>\n");
}

void gs_page_begin_table(gs_page *page, const char *const *headings) {
    gs_text_add(&page->body, "<div class='table'><table>\n");
    add_cells(page, "th", headings);
}

void gs_page_table_row(gs_page *page, const char *const *cells) {
    add_cells(page, "td", cells);
}

void gs_page_end_table(gs_page *page) {
    gs_text_add(&page->body, "</table></div>\n");
}
