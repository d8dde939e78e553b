#include "src/page/escape.h"

#include "src/base/text_buffer.h"

#include <string.h>

const char *gs_printable(gs_pool *pool, const char *text) {
    gs_text shown = {.pool = pool};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        // UTF-8 writes the controls U+0080 to U+009F as 0xc2 and their number.
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
            gs_text_add(&shown, "\\x%02x", *++at);
        else if (*at < ' ' || *at == 0x7f)
            gs_text_add(&shown, "\\x%02x", *at);
        else
            gs_text_append(&shown, (const char *)at, 1);
    }
    return shown.size ? shown.bytes : "";
}

const char *gs_escaped(gs_pool *pool, const char *text) {
    gs_text markup = {.pool = pool};
    for (const char *at = gs_printable(pool, text); *at; at++) {
        if (strchr("<>&\"'", *at))
            gs_text_add(&markup, "&#%d;", *at);
        else
            gs_text_append(&markup, at, 1);
    }
    return markup.size ? markup.bytes : "";
}
