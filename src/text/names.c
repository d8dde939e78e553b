#include "text/names.h"

#include <ctype.h>

typedef struct {
    char text[128];
    int64_t size;
} bare_name;

static bool opens_bracket(const char *at, const char *end) {
    return *at == '(' || *at == '[' || (end - at >= 3 && !memcmp(at, "（", 3));
}

static bare_name strip(gs_cell name) {
    bare_name bare = {.size = 0};
    const char *end = name.text + name.size;
    for (const char *at = name.text; at < end && bare.size + 1 < (int64_t)sizeof bare.text;) {
        if (bare.size && opens_bracket(at, end))
            break;
        const int space = gs_space_size(at, end);
        if (!space && !ispunct((unsigned char)*at))
            bare.text[bare.size++] = (char)tolower((unsigned char)*at);
        at += space ? space : 1;
    }
    return bare;
}

int gs_name_among(gs_cell name, const char *names) {
    const bare_name bare = strip(name);
    return bare.size ? gs_cell_among((gs_cell){bare.text, bare.size}, names) : -1;
}

bool gs_same_name(const char *left, const char *right) {
    return gs_name_among(gs_cell_of(left), strip(gs_cell_of(right)).text) == 0;
}

gs_cell gs_date_in_name(const char *name) {
    const gs_cell word = {name, (int64_t)strcspn(name, "0123456789")};
    const char *start = gs_name_among(word, "x|" GS_VALUE_NAMES) < 0 ? name : name + word.size;
    const char *end = start + strlen(start), *at = start;
    while (at < end && !opens_bracket(at, end))
        at++;
    return gs_cell_trim((gs_cell){start, at - start});
}

const char *gs_feature_name(gs_pool *pool, const char *name) {
    char *plain = gs_format(pool, "%s", name);
    for (char *c = plain; *c; c++)
        *c = *c == ' ' ? '_' : (char)tolower((unsigned char)*c);
    return plain;
}

bool gs_name_is_listed(gs_cell name, const char *list) {
    for (const char *end;; list = end + 1) {
        end = strchrnul(list, ',');
        if (gs_name_among(name, strip((gs_cell){list, end - list}).text) == 0)
            return true;
        if (!*end)
            return false;
    }
}

const gs_unit_size gs_units[GS_UNITS] = {{"kWh", 1}, {"Wh", 1e-3}, {"MWh", 1e3}, {"kW", 1}};

static gs_cell next_word(const char *at) {
    while (*at && !isalpha((unsigned char)*at))
        at++;
    gs_cell word = {at, 0};
    while (isalpha((unsigned char)at[word.size]))
        word.size++;
    return word;
}

gs_unit gs_unit_in_name(const char *name) {
    for (gs_cell word = next_word(name), next; word.size; word = next) {
        next = next_word(word.text + word.size);
        // As in kW·h.
        if (gs_cell_among(word, "kw") == 0 && gs_cell_among(next, "h|hr|hour|hours") >= 0)
            return GS_KWH;
        for (gs_unit unit = GS_KWH; unit < GS_UNITS; unit++)
            if (gs_cell_among(word, gs_units[unit].name) == 0)
                return unit;
    }
    return GS_KWH;
}
