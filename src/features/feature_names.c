#include "src/features/feature_names.h"

#include "src/base/numeric.h"
#include "src/features/changes.h"
#include "src/features/indicators.h"
#include "src/features/records.h"

#include <stdlib.h>
#include <string.h>

static const gs_feature *find(const gs_feature *table, const char *column, int *member) {
    for (const gs_feature *feature = table; feature->name; feature++) {
        const size_t length = strlen(feature->name);
        if (strncmp(column, feature->name, length) != 0)
            continue;
        const bool numbered = feature->count > 1 && column[length] == '_';
        const long number = numbered ? strtol(column + length + 1, NULL, 10) : !column[length];
        if (number >= 1 && number <= feature->count) {
            *member = (int)number;
            return feature;
        }
    }
    return NULL;
}

const gs_feature *gs_profile_feature(const char *column, int *member) {
    const gs_feature *feature = find(gs_profile_features, column, member);
    feature = feature ? feature : find(gs_change_feature_table, column, member);
    return feature ? feature : find(gs_indicator_features, column, member);
}

const char *gs_feature_column(gs_pool *pool, const gs_feature *feature, int member) {
    return feature->count > 1 ? gs_format(pool, "%s_%d", feature->name, member + 1) : feature->name;
}

static const char *fill_in(gs_pool *pool, const char *meaning, const char *text, size_t length) {
    const char *slot = strstr(meaning, "{}");
    return slot ? gs_format(pool, "%.*s%.*s%s", (int)(slot - meaning), meaning, (int)length, text,
                            slot + 2)
                : meaning;
}

static const char *member_meaning(gs_pool *pool, const gs_feature *feature, int member) {
    const char *text = feature->members ? feature->members : gs_format(pool, "%d", member);
    for (int i = 1; feature->members && i < member; i++)
        text = strchr(text, '|') + 1;
    return fill_in(pool, feature->meaning, text, strcspn(text, "|"));
}

// Of the features that come from other tables, {} stands for what lies between the prefix and the
// suffix of the name. Null for any other column.
static const char *table_meaning(gs_pool *pool, const char *column) {
    static const struct {
        const char *prefix, *suffix, *meaning;
    } kinds[] = {
        {"use_against_peers", "", "use against that of similar customers"},
        {"earlier_thefts", "", "thefts that were found here before"},
        {GS_CATEGORY_PREFIX, "", "the customer's category of {}"},
        {GS_NUMBER_PREFIX, "", "the customer's {}"},
        {GS_EVENT_PREFIX, "_age", "days since the last event of the type {}"},
        {GS_EVENT_PREFIX, "_count", "events of the type {} in the latest year"},
        {GS_EVENT_PREFIX, "_to_fall", "days between the fall and an event of the type {}"}};
    const size_t length = strlen(column);
    for (int k = 0; k < GS_COUNT(kinds); k++) {
        const size_t head = strlen(kinds[k].prefix), tail = strlen(kinds[k].suffix);
        if (length >= head + tail && !strncmp(column, kinds[k].prefix, head) &&
            !strcmp(column + length - tail, kinds[k].suffix))
            return fill_in(pool, kinds[k].meaning, column + head, length - head - tail);
    }
    return NULL;
}

const char *gs_feature_title(gs_pool *pool, const char *column) {
    int member;
    const gs_feature *feature = gs_profile_feature(column, &member);
    const char *meaning =
        feature ? member_meaning(pool, feature, member) : table_meaning(pool, column);
    return meaning ? gs_format(pool, "%s (%s)", meaning, column) : column;
}
