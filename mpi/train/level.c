// The baseline that needs no model: meters ranked by their mean use. All that it takes from the
// labels is whether thieves use more, or less.
#include "mpi/stats/ranking.h"
#include "mpi/train/stage.h"

#include <math.h>
#include <string.h>

typedef struct {
    int64_t first, count; // the columns that it averages
    float direction;
} level;

static level find_level(const gs_columns *columns, float direction) {
    for (int64_t c = 0; columns->kind == GS_NAMED_COLUMNS && c < columns->steps; c++)
        if (!strcmp(columns->names[c], "mean"))
            return (level){c, 1, direction};
    return (level){0, columns->steps, direction};
}

static void apply_level(void *self, const gs_rows *rows, float *out) {
    const level *rule = self;
    for (int64_t i = 0; i < rows->count; i++) {
        const float *values = gs_row(rows, i) + rule->first;
        double sum = 0, present = 0;
        for (int64_t c = 0; c < rule->count; c++) {
            present += isfinite(values[c]) != 0;
            sum += isfinite(values[c]) ? values[c] : 0;
        }
        out[i] = rule->direction * (float)asinh(sum / fmax(present, 1));
    }
}

static gs_status fit_level(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_rows *rows = &training->train;
    float *scores = GS_NEW(scratch, float, rows->count);
    float *targets = GS_NEW(scratch, float, rows->count);
    level rising = find_level(rows->table->columns, 1);
    apply_level(&rising, rows, scores);
    for (int64_t i = 0; i < rows->count; i++)
        targets[i] = gs_row_target(rows, i);
    gs_state_put_int(model, "direction",
                     gs_auc(job->comm, scores, targets, rows->count) < 0.5 ? -1 : 1);
    return GS_OK;
}

static gs_status open_level(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                            gs_mapper *mapper, gs_error *error) {
    int64_t direction;
    GS_TRY(gs_state_get_int(model, "direction", -1, 1, &direction, error));
    const level rule = find_level(inputs, (float)direction);
    *mapper = (gs_mapper){gs_score_column(), gs_copy(pool, &rule, 1, sizeof rule), apply_level};
    return GS_OK;
}

const gs_stage gs_level_stage = {
    .name = "level",
    .fit = fit_level,
    .open = open_level,
};
