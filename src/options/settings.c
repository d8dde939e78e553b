#include "src/options/settings.h"

#include <stdbool.h>
#include <string.h>

static const char SPACES[] = " \t\r";

void gs_settings_add(gs_settings *settings, const char *name, const char *value) {
    gs_pool *pool = settings->pool;
    settings->items = gs_reserve(pool, settings->items, &settings->capacity, settings->count + 1,
                                 sizeof(gs_setting));
    settings->items[settings->count++] =
        (gs_setting){gs_format(pool, "%s", name), value ? gs_format(pool, "%s", value) : NULL};
}

const gs_setting *gs_settings_find(const gs_settings *settings, const char *name) {
    for (int64_t i = settings->count - 1; i >= 0; i--)
        if (!strcmp(settings->items[i].name, name))
            return &settings->items[i];
    return NULL;
}

// 0 unless the text starts with a space. Text that was pasted from a page may hold no-break ones.
static size_t space_length(const char *text) {
    return !strncmp(text, "\xc2\xa0", 2) ? 2 : *text && strchr(SPACES, *text);
}

char *gs_trim_spaces(char *text) {
    while (space_length(text))
        text += space_length(text);
    char *end = text;
    for (char *at = text; *at;)
        if (space_length(at))
            at += space_length(at);
        else
            end = ++at;
    *end = 0;
    return text;
}

gs_setting gs_setting_of(gs_pool *pool, const char *text) {
    char *value = gs_format(pool, "%s", text);
    const char *name = gs_trim_spaces(strsep(&value, "="));
    return (gs_setting){name + strspn(name, "-"), value ? gs_trim_spaces(value) : NULL};
}

gs_status gs_settings_add_list(gs_settings *settings, const char *text, char separator,
                               gs_error *error) {
    GS_SCRATCH(scratch);
    char *rest = gs_format(scratch, "%s", text ? text : "");
    for (const char *item; (item = strsep(&rest, (char[]){separator, 0}));) {
        const gs_setting setting = gs_setting_of(scratch, item);
        if (*item && !setting.value)
            return GS_FAIL_USAGE(error, "'%s' needs a value, as in %s=VALUE", item, item);
        if (*item)
            gs_settings_add(settings, setting.name, setting.value);
    }
    return GS_OK;
}

// A value in quotes is taken as it stands. Any other ends where a comment begins.
static const char *value_on_line(gs_pool *pool, const char *value) {
    const char *closing = *value && strchr("\"'", *value) ? strchr(value + 1, *value) : NULL;
    if (closing)
        return gs_format(pool, "%.*s", (int)(closing - value - 1), value + 1);
    char *copy = gs_format(pool, "%s", value);
    for (char *mark = copy; (mark = strchr(mark, '#')); mark++)
        if (mark > copy && strchr(SPACES, mark[-1]) && strchr(SPACES, mark[1])) {
            *mark = 0;
            break;
        }
    return gs_trim_spaces(copy);
}

void gs_settings_add_lines(gs_settings *settings, const char *text) {
    GS_SCRATCH(scratch);
    const bool has_byte_order_mark = !strncmp(text, "\xef\xbb\xbf", 3);
    char *rest = gs_format(scratch, "%s", text + (has_byte_order_mark ? 3 : 0));
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        line = gs_trim_spaces(line);
        if (!*line || *line == '#')
            continue;
        const gs_setting setting = gs_setting_of(scratch, line);
        char *name = gs_format(scratch, "%s", setting.name);
        for (char *joint; (joint = strchr(name, '_'));)
            *joint = '-';
        gs_settings_add(settings, name,
                        setting.value ? value_on_line(scratch, setting.value) : NULL);
    }
}
