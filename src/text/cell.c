#include "src/text/cell.h"

#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/text_buffer.h"

#include <stdlib.h>
#include <strings.h>

int gs_space_size(const char *at, const char *end) {
    // No-break, narrow no-break, ideographic and zero-width spaces, and the byte order mark.
    static const char *const wide[] = {"\u00a0", "\u202f", "\u3000", "\u200b", "\ufeff"};
    if (at == end || (unsigned char)*at < 0xc2)
        return at < end && (unsigned char)*at <= ' ';
    for (int i = 0; i < GS_COUNT(wide); i++) {
        const int size = (int)strlen(wide[i]);
        if (end - at >= size && !memcmp(at, wide[i], (size_t)size))
            return size;
    }
    return 0;
}

static const char *last_character(const char *start, const char *end) {
    while (--end > start && (*end & 0xc0) == 0x80) {
    }
    return end;
}

gs_cell gs_cell_trim(gs_cell cell) {
    const char *start = cell.text, *end = start + cell.size;
    for (int size; (size = gs_space_size(start, end));)
        start += size;
    while (start < end && gs_space_size(last_character(start, end), end))
        end = last_character(start, end);
    return (gs_cell){start, end - start};
}

void gs_trim_cells(gs_cell *cells, int64_t count) {
    for (gs_cell *cell = cells; cell < cells + count; cell++)
        if (cell->size &&
            ((signed char)cell->text[0] <= ' ' || (signed char)cell->text[cell->size - 1] <= ' '))
            *cell = gs_cell_trim(*cell);
}

char *gs_cell_copy(gs_pool *pool, gs_cell cell) {
    return memcpy(GS_NEW(pool, char, cell.size + 1), cell.text, (size_t)cell.size);
}

const char *gs_cell_excerpt(gs_pool *pool, gs_cell cell) {
    enum { MOST_BYTES = 48 };
    const bool cut = cell.size > MOST_BYTES;
    if (cut)
        cell.size = last_character(cell.text, cell.text + MOST_BYTES) - cell.text;
    char *text = gs_format(pool, "%.*s%s", (int)cell.size, cell.text, cut ? "..." : "");
    for (char *c = text; *c; c++)
        *c = (unsigned char)*c < ' ' ? ' ' : *c;
    return text;
}

const char *gs_shell_word(gs_pool *pool, const char *text) {
    if (*text && !text[strcspn(text, " !\"#$&'()*;<>?[\\]^`{|}~")])
        return text;
    gs_text word = {.pool = pool};
    gs_text_add(&word, "'");
    for (; *text; text++)
        gs_text_add(&word, *text == '\'' ? "%c\\''" : "%c", *text);
    gs_text_add(&word, "'");
    return word.bytes;
}

// After a mismatch, the latest * takes one more byte.
static bool matches(gs_cell cell, gs_cell pattern) {
    int64_t at = 0, in_pattern = 0, star = -1, after_star = 0;
    while (at < cell.size) {
        if (in_pattern < pattern.size && pattern.text[in_pattern] == '*') {
            star = ++in_pattern;
            after_star = at;
        } else if (in_pattern < pattern.size &&
                   !strncasecmp(pattern.text + in_pattern, cell.text + at, 1)) {
            in_pattern++, at++;
        } else if (star >= 0) {
            in_pattern = star;
            at = ++after_star;
        } else {
            return false;
        }
    }
    while (in_pattern < pattern.size && pattern.text[in_pattern] == '*')
        in_pattern++;
    return in_pattern == pattern.size;
}

bool gs_cell_matches(gs_cell cell, const char *patterns) {
    // A value may itself hold a comma.
    if (matches(cell, gs_cell_of(patterns)))
        return true;
    for (const char *end;; patterns = end + 1) {
        end = strchrnul(patterns, ',');
        if (matches(cell, gs_cell_trim((gs_cell){patterns, end - patterns})))
            return true;
        if (!*end)
            return false;
    }
}

int64_t gs_cell_whole(gs_cell cell) {
    int64_t number = cell.size && cell.size <= 18 ? 0 : -1;
    for (int64_t i = 0; i < cell.size && number >= 0; i++)
        number = gs_is_digit(cell.text[i]) ? 10 * number + (cell.text[i] - '0') : -1;
    return number;
}

int gs_cell_among(gs_cell cell, const char *words) {
    for (int position = 0;; position++) {
        const char *end = strchrnul(words, '|');
        if (end - words == cell.size && !strncasecmp(words, cell.text, (size_t)cell.size))
            return position;
        if (!*end)
            return -1;
        words = end + 1;
    }
}

bool gs_cell_is_blank(gs_cell cell) {
    return !cell.size ||
           (!gs_is_digit(*cell.text) &&
            gs_cell_among(
                cell, "na|nan|null|n/a|#n/a|<na>|none|\\n|-|--|-nan|n.a.|?|no data|unavailable") >=
                0);
}

gs_cell gs_cell_unguarded(gs_cell cell) {
    const char *text = cell.text;
    if (cell.size > 3 && text[0] == '=' && text[1] == '"' && text[cell.size - 1] == '"' &&
        gs_is_digit(text[2]))
        return (gs_cell){text + 2, cell.size - 3};
    if (cell.size > 1 && text[0] == '\'' && strchr("=+-@0123456789", text[1]))
        return (gs_cell){text + 1, cell.size - 1};
    return cell;
}

uint64_t gs_cell_key(gs_cell cell) {
    char digits[17] = {0};
    if (cell.size == sizeof digits && cell.text[0] == '#') {
        char *end;
        const uint64_t key = strtoull(memcpy(digits, cell.text + 1, 16), &end, 16);
        if (end == digits + 16)
            return key;
    }
    cell = gs_cell_unguarded(cell);
    return gs_cell_is_blank(cell) ? 0 : gs_hash(cell.text, (size_t)cell.size, 0);
}
