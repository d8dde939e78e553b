#include "train/blend.h"

#include <math.h>
#include <string.h>

enum { MOST_PARTS = 64 };

typedef struct {
    int count;
    const gs_blend_part *parts;
    gs_mapper *mappers;
} open_blend;

gs_status gs_blend_parts(gs_pool *pool, const gs_state *model, gs_blend_part **parts, int *count,
                         gs_error *error) {
    *parts = GS_NEW(pool, gs_blend_part, MOST_PARTS);
    const gs_state *item;
    for (*count = 0; *count < MOST_PARTS && (item = gs_state_find_item(model, *count)); ++*count) {
        gs_blend_part *part = &(*parts)[*count];
        const char *name;
        GS_TRY(gs_state_get_text(item, "stage", &name, error));
        GS_TRY(gs_state_get_real(item, "weight", &part->weight, error));
        GS_TRY(gs_state_get(item, "model", GS_GROUP, GS_ANY, GS_ANY, &part->model, error));
        part->stage = !strcmp(name, gs_gbdt_stage.name) ? &gs_gbdt_stage : &gs_extra_trees_stage;
        if (strcmp(name, part->stage->name) != 0 || fabs(part->weight) > 1)
            return GS_FAIL(error, "part %d of the blend is not one that it can hold", *count);
    }
    return *count ? GS_OK : GS_FAIL(error, "the blend has no parts");
}

static void apply_blend(void *self, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    const open_blend *blend = self;
    float *log_odds = GS_NEW(scratch, float, rows->count);
    memset(out, 0, (size_t)rows->count * sizeof *out);
    for (int p = 0; p < blend->count; p++) {
        if (blend->parts[p].weight == 0)
            continue;
        blend->mappers[p].apply(blend->mappers[p].self, rows, log_odds);
        for (int64_t i = 0; i < rows->count; i++)
            out[i] += (float)blend->parts[p].weight * log_odds[i];
    }
}

gs_status gs_blend_open(gs_pool *pool, const gs_state *model, const gs_calendar *inputs,
                        gs_mapper *mapper, gs_error *error) {
    open_blend *blend = GS_NEW(pool, open_blend, 1);
    gs_blend_part *parts;
    GS_TRY(gs_blend_parts(pool, model, &parts, &blend->count, error));
    blend->parts = parts;
    blend->mappers = GS_NEW(pool, gs_mapper, blend->count);
    for (int p = 0; p < blend->count; p++)
        GS_TRY(parts[p].stage->open(pool, parts[p].model, inputs, &blend->mappers[p], error));
    *mapper = (gs_mapper){gs_score_column(), blend, apply_blend};
    return GS_OK;
}
