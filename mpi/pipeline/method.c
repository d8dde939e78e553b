#include "pipeline/method.h"

#include "base/text_buffer.h"
#include "pipeline/preset.h"

#include <string.h>
#include <strings.h>

#define PART(name, stage, family, traits)                                                          \
    {name, &(stage), family, traits, (traits)&GS_READS_GAPS ? GS_RAW_AND_GAPS : GS_RAW},

const gs_method_part gs_feature_table[] = {
    {"raw", .extraction = GS_RAW},
    {"profile", .extraction = GS_PROFILE},
    {"stats", &gs_pca_stage, GS_PROJECTION, GS_SCALES, GS_STATS},
    {"indicators", .extraction = GS_INDICATORS},
    GS_LEARNED_FEATURES(PART){0},
};

const gs_method_part gs_classifier_table[] = {GS_CLASSIFIERS(PART){0}};

gs_family gs_classifier_family(const gs_stage *classifier) {
    const gs_method_part *part = gs_classifier_table;
    while (part->name && part->stage != classifier)
        part++;
    return part->family;
}

static const gs_method_part *find_part(const gs_method_part *table, const char *name,
                                       size_t length) {
    for (; table->name; table++)
        if (strlen(table->name) == length && !strncasecmp(table->name, name, length))
            return table;
    return NULL;
}

static const char *list_parts(gs_pool *pool, const gs_method_part *table) {
    gs_text names = {.pool = pool};
    for (; table->name; table++)
        gs_text_add(&names, "%s%s", names.size ? ", " : "", table->name);
    return names.bytes;
}

const char *gs_method_choices(gs_pool *pool) {
    return gs_format(pool, "a preset (%s), or features (%s), a plus sign and a classifier (%s)",
                     gs_preset_names(pool), list_parts(pool, gs_feature_table),
                     list_parts(pool, gs_classifier_table));
}

static void add_stage(gs_method *method, const char *slot, const gs_stage *stage) {
    method->slots[method->stage_count] = slot;
    method->stages[method->stage_count++] = stage;
}

gs_status gs_method_find(const char *name, const gs_options *options, gs_method *method,
                         gs_error *error) {
    GS_SCRATCH(scratch);
    const size_t plus = strcspn(name, "+");
    const char *second = name + plus + (name[plus] == '+');
    const gs_method_part *features = find_part(gs_feature_table, name, plus);
    const gs_method_part *classifier = find_part(gs_classifier_table, second, strlen(second));
    if (!features || !classifier)
        return GS_FAIL_USAGE(error, "'%s' is not a method; name %s", name,
                             gs_method_choices(scratch));
    const unsigned traits = features->traits | classifier->traits;
    *method = (gs_method){features, classifier, .stops_early = traits & GS_STOPS_EARLY};
    if (options->network.scaling != GS_UNSET && !(traits & GS_SCALES))
        add_stage(method, "scaling", &gs_scale_stage);
    if (features->stage)
        add_stage(method, "features", features->stage);
    add_stage(method, "classifier", classifier->stage);
    return GS_OK;
}

const char *gs_method_name(gs_pool *pool, const gs_method *method) {
    return gs_format(pool, "%s+%s", method->features->name, method->classifier->name);
}
