// Options as text, before they are parsed: from the command line, a settings file, a preset or a
// program that uses the library.
#pragma once

#include "src/base/pool.h"

#include <stdint.h>

typedef struct {
    const char *name;  // without the dashes
    const char *value; // null if there was no equals sign
} gs_setting;

// Start with `gs_settings settings = {.pool = pool}`. A name may come more than once.
typedef struct {
    gs_pool *pool;
    gs_setting *items;
    int64_t count, capacity;
} gs_settings;

// Drops the spaces at both ends, in place.
char *gs_trim_spaces(char *text);

// Keeps copies of both texts.
void gs_settings_add(gs_settings *settings, const char *name, const char *value);
// The last setting of that name, or null.
const gs_setting *gs_settings_find(const gs_settings *settings, const char *name);
// Cuts "name=value" at its first equals sign, and drops the dashes and the spaces around the parts.
gs_setting gs_setting_of(gs_pool *pool, const char *text);
// Adds each "name=value" of a list whose items end in `separator`. `text` may be null.
gs_status gs_settings_add_list(gs_settings *settings, const char *text, char separator,
                               gs_error *error);
// Adds the lines of a settings file, without blank ones and comments.
void gs_settings_add_lines(gs_settings *settings, const char *text);
