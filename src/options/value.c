#include "src/options/value.h"

#include "src/base/text_buffer.h"
#include "src/options/settings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const gs_option *gs_option_find(const gs_option *table, const char *name) {
    for (; table && table->name; table++)
        if (!strcmp(table->name, name))
            return table;
    return NULL;
}

gs_status gs_option_split(gs_pool *pool, const char *name, const char *text, gs_list *list,
                          gs_error *error) {
    list->count = 0;
    for (char *rest = gs_format(pool, "%s", text); rest;) {
        const char *item = gs_trim_spaces(strsep(&rest, ","));
        if (!*item || list->count == GS_MOST_ITEMS)
            return GS_FAIL_USAGE(error, "--%s takes 1 to %d values joined by commas, not '%s'",
                                 name, GS_MOST_ITEMS, text);
        list->items[list->count++] = item;
    }
    return GS_OK;
}

static gs_status parse_number(const gs_option *option, const char *text, double *number,
                              gs_error *error) {
    const bool whole = option->kind != GS_REAL;
    char *end;
    *number = strtod(text, &end);
    if (end == text || *end || !(*number >= option->least && *number <= option->most) ||
        (whole && *number != floor(*number)))
        return GS_FAIL_USAGE(error, "--%s takes a %snumber from %.15g to %.15g, not '%s'",
                             option->name, whole ? "whole " : "", option->least, option->most,
                             text);
    return GS_OK;
}

static gs_status parse_whole(const gs_option *option, const char *text, int64_t *whole,
                             gs_error *error) {
    double number;
    GS_TRY(parse_number(option, text, &number, error));
    *whole = (int64_t)number;
    return GS_OK;
}

static gs_status parse_sizes(const gs_option *option, const char *text, gs_sizes *sizes,
                             gs_error *error) {
    GS_SCRATCH(scratch);
    gs_list list;
    GS_TRY(gs_option_split(scratch, option->name, text, &list, error));
    for (sizes->count = 0; sizes->count < list.count; sizes->count++)
        GS_TRY(parse_whole(option, list.items[sizes->count], &sizes->items[sizes->count], error));
    return GS_OK;
}

// The word at `position` of "one|two|three", or null.
static const char *choice_word(gs_pool *pool, const char *words, int position) {
    char *rest = gs_format(pool, "%s", words), *word = NULL;
    for (int i = 0; i <= position; i++)
        word = strsep(&rest, "|");
    return word;
}

static gs_status parse_choice(const char *name, const char *words, const char *text, int *choice,
                              gs_error *error) {
    GS_SCRATCH(scratch);
    const char *word;
    for (*choice = 0; (word = choice_word(scratch, words, *choice)); ++*choice)
        if (!strcasecmp(word, text))
            return GS_OK;
    return GS_FAIL_USAGE(error, "--%s takes one of %s, not '%s'", name, words, text);
}

static gs_status parse_flag(const char *name, const char *text, bool *flag, gs_error *error) {
    int choice;
    GS_TRY(parse_choice(name, "no|yes", text ? text : "yes", &choice, error));
    *flag = choice;
    return GS_OK;
}

static gs_status add_item(const char *name, const char *text, gs_list *list, gs_error *error) {
    if (list->count == GS_MOST_ITEMS)
        return GS_FAIL_USAGE(error, "--%s can be given at most %d times", name, GS_MOST_ITEMS);
    list->items[list->count++] = text;
    return GS_OK;
}

gs_status gs_option_parse(const gs_option *option, const char *text, void *values,
                          gs_error *error) {
    void *value = (char *)values + option->offset;
    switch (option->kind) {
    case GS_FLAG:
        return parse_flag(option->name, text, value, error);
    case GS_INT:
        return parse_whole(option, text, value, error);
    case GS_REAL:
        return parse_number(option, text, value, error);
    case GS_CHOICE:
        return parse_choice(option->name, option->argument, text, value, error);
    case GS_LIST:
        return add_item(option->name, text, value, error);
    case GS_SIZES:
        return parse_sizes(option, text, value, error);
    default:
        *(const char **)value = text;
        return *text ? GS_OK : GS_FAIL_USAGE(error, "--%s needs a value", option->name);
    }
}

static const char *list_text(gs_pool *pool, const gs_list *list) {
    gs_text text = {.pool = pool};
    for (int i = 0; i < list->count; i++)
        gs_text_add(&text, "%s%s", i ? " " : "", list->items[i]);
    return text.bytes;
}

static const char *sizes_text(gs_pool *pool, const gs_sizes *sizes) {
    gs_text text = {.pool = pool};
    for (int i = 0; i < sizes->count; i++)
        gs_text_add(&text, "%s%" PRId64, i ? "," : "", sizes->items[i]);
    return text.bytes;
}

static const char *real_text(gs_pool *pool, double number) {
    const char *brief = gs_format(pool, "%.15g", number);
    return strtod(brief, NULL) == number ? brief : gs_format(pool, "%.17g", number);
}

const char *gs_option_text(gs_pool *pool, const gs_option *option, const void *values) {
    const void *value = (const char *)values + option->offset;
    const int64_t *whole = value;
    const double *real = value;
    switch (option->kind) {
    case GS_FLAG:
        return *(const bool *)value ? "yes" : NULL;
    case GS_INT:
        return *whole == GS_UNSET ? NULL : gs_format(pool, "%" PRId64, *whole);
    case GS_REAL:
        return *real == GS_UNSET ? NULL : real_text(pool, *real);
    case GS_CHOICE:
        return choice_word(pool, option->argument, *(const int *)value);
    case GS_LIST:
        return list_text(pool, value);
    case GS_SIZES:
        return sizes_text(pool, value);
    default:
        return *(const char *const *)value;
    }
}

static void unset(gs_option_kind kind, void *value) {
    if (kind == GS_FLAG)
        *(bool *)value = false;
    else if (kind == GS_INT)
        *(int64_t *)value = GS_UNSET;
    else if (kind == GS_REAL)
        *(double *)value = GS_UNSET;
    else if (kind == GS_CHOICE)
        *(int *)value = GS_UNSET;
    else if (kind == GS_LIST)
        *(gs_list *)value = (gs_list){0};
    else if (kind == GS_SIZES)
        *(gs_sizes *)value = (gs_sizes){0};
    else
        *(const char **)value = NULL;
}

void gs_option_table_reset(const gs_option *table, void *values) {
    for (; table && table->name; table++) {
        gs_error error;
        unset(table->kind, (char *)values + table->offset);
        if (table->initial && gs_option_parse(table, table->initial, values, &error) != GS_OK)
            abort(); // a fault in the table, not in the user's input
    }
}

void gs_option_table_save(const gs_option *table, const void *values, gs_state *saved) {
    GS_SCRATCH(scratch);
    for (; table && table->name; table++) {
        const char *text = gs_option_text(scratch, table, values);
        if (text && table->kind != GS_PATH && table->kind != GS_OUTPUT_PATH)
            gs_state_put_text(saved, table->name, text);
    }
}
