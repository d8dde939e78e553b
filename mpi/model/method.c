#include "mpi/model/method.h"

#include "mpi/model/preset.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <string.h>
#include <strings.h>

#define ADDRESS(stage) &(stage),
static const gs_stage *const LEARNED[] = {GS_LEARNED_FEATURES(ADDRESS)};
static const gs_stage *const CLASSIFIERS[] = {GS_CLASSIFIERS(ADDRESS)};
static const gs_features EXTRACTED[] = {{"raw", GS_RAW},
                                        {"profile", GS_PROFILE},
                                        {"stats", GS_STATS, &gs_pca_stage},
                                        {"indicators", GS_INDICATORS}};
enum { FEATURE_CHOICES = GS_COUNT(EXTRACTED) + GS_COUNT(LEARNED) };

static gs_features features_at(int position) {
    if (position < GS_COUNT(EXTRACTED))
        return EXTRACTED[position];
    const gs_stage *stage = LEARNED[position - GS_COUNT(EXTRACTED)];
    return (gs_features){stage->name, stage->traits & GS_READS_GAPS ? GS_RAW_AND_GAPS : GS_RAW,
                         stage};
}

const char *gs_method_names(gs_pool *pool) {
    gs_text names = {.pool = pool};
    for (int f = 0; f < FEATURE_CHOICES; f++)
        for (int c = 0; c < GS_COUNT(CLASSIFIERS); c++)
            gs_text_add(&names, "%s%s+%s", names.size ? " " : "", features_at(f).name,
                        CLASSIFIERS[c]->name);
    return names.bytes;
}

const char *gs_method_choices(gs_pool *pool) {
    gs_text features = {.pool = pool}, classifiers = {.pool = pool};
    for (int f = 0; f < FEATURE_CHOICES; f++)
        gs_text_add(&features, "%s%s", f ? ", " : "", features_at(f).name);
    for (int c = 0; c < GS_COUNT(CLASSIFIERS); c++)
        gs_text_add(&classifiers, "%s%s", c ? ", " : "", CLASSIFIERS[c]->name);
    return gs_format(pool, "a preset (%s), or features (%s), a plus sign and a classifier (%s)",
                     gs_preset_names(pool), features.bytes, classifiers.bytes);
}

static bool find_parts(const char *name, gs_method *method) {
    GS_SCRATCH(scratch);
    for (int i = 0; i < FEATURE_CHOICES * GS_COUNT(CLASSIFIERS); i++) {
        *method = (gs_method){features_at(i % FEATURE_CHOICES), CLASSIFIERS[i / FEATURE_CHOICES]};
        if (!strcasecmp(name, gs_method_name(scratch, method)))
            return true;
    }
    return false;
}

static void add_stage(gs_method *method, const char *slot, const gs_stage *stage) {
    method->slots[method->stage_count] = slot;
    method->stages[method->stage_count++] = stage;
}

gs_status gs_method_find(const char *name, const gs_options *options, bool customers,
                         gs_method *method, gs_error *error) {
    GS_SCRATCH(scratch);
    if (!find_parts(name, method))
        return GS_FAIL_USAGE(error, "'%s' is not a method; name %s", name,
                             gs_method_choices(scratch));
    const gs_stage *learned = method->features.stage;
    const unsigned traits = (learned ? learned->traits : 0) | method->classifier->traits;
    method->stops_early = traits & GS_STOPS_EARLY;
    if (customers && !gs_keeps_steps(method->features.extraction))
        add_stage(method, "categories", &gs_categories_stage);
    if (options->network.scaling != GS_UNSET && !(traits & GS_SCALES))
        add_stage(method, "scaling", &gs_scale_stage);
    if (learned)
        add_stage(method, "features", learned);
    add_stage(method, "classifier", method->classifier);
    return GS_OK;
}

const char *gs_method_name(gs_pool *pool, const gs_method *method) {
    return gs_format(pool, "%s+%s", method->features.name, method->classifier->name);
}
