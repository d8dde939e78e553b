#include "src/schema/names.h"

#include <ctype.h>
#include <stdlib.h>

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

const char *gs_bare_name(gs_pool *pool, gs_cell name) {
    return gs_format(pool, "%s", strip(name).text);
}

bool gs_same_name(const char *left, const char *right) {
    return gs_name_among(gs_cell_of(left), strip(gs_cell_of(right)).text) == 0;
}

static bool is_letter(char c) {
    return isalpha((unsigned char)c) || c & 0x80;
}

bool gs_name_has_word(const char *name, const char *words) {
    for (const char *at = name, *end; *at; at = end) {
        for (end = at + 1; is_letter(*at) && is_letter(*end) &&
                           !(islower((unsigned char)end[-1]) && isupper((unsigned char)*end));)
            end++;
        if (gs_cell_among((gs_cell){at, end - at}, words) >= 0)
            return true;
    }
    // Chinese has no spaces between its words.
    for (const char *word = words, *end; *word; word = end + !!*end) {
        end = strchrnul(word, '|');
        if ((unsigned char)*word >= 0xe4 && memmem(name, strlen(name), word, (size_t)(end - word)))
            return true;
    }
    return false;
}

bool gs_names_utc(const char *name) {
    return gs_name_has_word(name, "utc|gmt") && !strpbrk(name, "0123456789+") &&
           !gs_name_has_word(name, "local|offset|bst|not|standard|daylight");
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

int gs_feature_order(const void *left, const void *right) {
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

gs_named_column *gs_sort_features(gs_pool *pool, const char *const *names, int64_t count) {
    gs_named_column *sorted = GS_NEW(pool, gs_named_column, count);
    for (int64_t i = 0; i < count; i++)
        sorted[i] = (gs_named_column){names[i], i};
    qsort(sorted, (size_t)count, sizeof *sorted, gs_feature_order);
    return sorted;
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

const gs_unit_size gs_units[GS_UNITS] = {
    {"", GS_KWH, 1},   {"kWh", GS_KWH, 1}, {"Wh", GS_WH, 1e-3}, {"MWh", GS_MWH, 1e3},
    {"kW", GS_KWH, 1}, {"W", GS_WH, 1e-3}, {"MW", GS_MWH, 1e3}};

gs_unit gs_unit_in_cell(gs_cell cell) {
    for (gs_unit unit = GS_KWH; unit < GS_UNITS; unit++)
        if (gs_name_among(cell, gs_units[unit].name) == 0)
            return unit;
    static const char *const spelled_out[GS_UNITS] = {[GS_KWH] =
                                                          "kilowatthour|kilowatthours|千瓦时",
                                                      [GS_WH] = "watthour|watthours",
                                                      [GS_MWH] = "megawatthour|megawatthours",
                                                      [GS_KW] = "kilowatt|kilowatts",
                                                      [GS_W] = "watt|watts",
                                                      [GS_MW] = "megawatt|megawatts"};
    for (gs_unit unit = GS_KWH; unit < GS_UNITS; unit++)
        if (gs_name_among(cell, spelled_out[unit]) >= 0)
            return unit;
    return GS_NO_UNIT;
}

gs_unit gs_unit_in_text(gs_cell cell) {
    const char *end = cell.text + cell.size, *bracket = end;
    while (bracket > cell.text && !opens_bracket(--bracket, end)) {
    }
    if (gs_cell_among(cell, "kWh/h") >= 0)
        return GS_KW;
    const gs_unit whole = gs_unit_in_cell(cell);
    return whole || !cell.size ? whole : gs_unit_in_cell((gs_cell){bracket, end - bracket});
}

bool gs_names_other_unit(const char *name) {
    GS_SCRATCH(scratch);
    // In lower case, so that the capitals of kVArh do not cut it into words.
    const char *plain = gs_feature_name(scratch, name);
    return gs_name_has_word(plain,
                            "varh|kvarh|mvarh|kvar|mvar|kvah|kva|m³|therm|therms|ccf|gallons|"
                            "litres|liters|gwh|mj|gj|btu|mmbtu|volts|amps|reactive|无功") ||
           gs_cell_matches(gs_cell_of(plain),
                           "m3,*_m3,*(m3),*[m3],*(v),*[v],current*(a),current*[a],"
                           "*varh,*kvar,*kvah,reactive*");
}

static gs_cell next_word(const char *at) {
    while (*at && !isalpha((unsigned char)*at))
        at++;
    gs_cell word = {at, 0};
    while (isalpha((unsigned char)at[word.size]))
        word.size++;
    return word;
}

// A lone W is a unit only at the end and set apart, unlike those of "w/o tax", "W12" and
// "liczników".
static bool is_stray_letter(const char *name, gs_cell word) {
    const char *rest = word.text + word.size;
    const bool set_apart = word.text == name || strchr("([_ ", word.text[-1]) ||
                           (word.text - name >= 3 && opens_bracket(word.text - 3, word.text));
    return word.size == 1 && (!set_apart || next_word(rest).size || strpbrk(rest, "0123456789"));
}

// Only its capital W sets a unit apart from the word before it, as in energyWh and PowerKW.
static gs_unit unit_ending(gs_cell word) {
    const char *end = word.text + word.size;
    const char *start = memrchr(word.text, 'W', (size_t)word.size);
    if (!start || start == word.text || end - start > 2)
        return GS_NO_UNIT;
    const bool has_prefix =
        strchr("kKM", start[-1]) &&
        !gs_cell_matches((gs_cell){word.text, start - word.text}, "*peak,*week");
    start -= has_prefix;
    const bool set_apart = has_prefix || islower((unsigned char)start[-1]);
    return set_apart ? gs_unit_in_cell((gs_cell){start, end - start}) : GS_NO_UNIT;
}

gs_unit gs_unit_in_name(const char *name) {
    for (gs_cell word = next_word(name), next; word.size; word = next) {
        next = next_word(word.text + word.size);
        const gs_unit unit = gs_unit_in_cell(word) ? gs_unit_in_cell(word) : unit_ending(word);
        // kW·h is energy, and kWh/h is power. People who write kW/h mean kWh.
        if (unit && gs_cell_among(next, "h|hr|hour|hours") >= 0)
            return unit < GS_KW && next.text == word.text + word.size + 1 && next.text[-1] == '/'
                       ? unit + GS_KW - GS_KWH
                       : gs_units[unit].energy;
        if (unit && !is_stray_letter(name, word))
            return unit;
    }
    return GS_NO_UNIT;
}
