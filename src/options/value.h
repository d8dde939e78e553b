// An option's value, to and from text. `values` is the struct that the option's table describes.
#pragma once

#include "src/base/state.h"
#include "src/options/option.h"

// Null if the table has no such option.
const gs_option *gs_option_find(const gs_option *table, const char *name);
// Keeps a pointer to `text`. A flag takes null, "yes" or "no".
gs_status gs_option_parse(const gs_option *option, const char *text, void *values, gs_error *error);
// Null if it has no value.
const char *gs_option_text(gs_pool *pool, const gs_option *option, const void *values);

void gs_option_table_reset(const gs_option *table, void *values);
// Saves what has a value, except for paths.
void gs_option_table_save(const gs_option *table, const void *values, gs_state *saved);

// Cuts "a,b,c" at its commas. Refuses empty items and more than GS_MOST_ITEMS.
gs_status gs_option_split(gs_pool *pool, const char *name, const char *text, gs_list *list,
                          gs_error *error);
