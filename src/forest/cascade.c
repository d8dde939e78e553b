#include "src/forest/cascade.h"

#include "src/base/numeric.h"
#include "src/forest/vote.h"

#include <string.h>

enum { BLOCK_ROWS = 8192 };

// The forests of one scan or one layer.
typedef struct {
    gs_windows windows;
    gs_trees forests[GS_LAYER_FORESTS];
} forest_set;

struct gs_cascade {
    int64_t scan_count, layer_count, scanned;
    forest_set *scans, *layers;
    bool log_odds;
};

gs_class_vectors *gs_class_vectors_create(gs_pool *pool, const gs_rows *rows, int64_t scanned) {
    const gs_table *from = rows->table;
    const int64_t count = rows->count, own_width = scanned ? scanned : from->columns->steps;
    const int64_t width = own_width + GS_LAYER_FORESTS;
    float *values = GS_NEW(pool, float, (count * width)), *target = GS_NEW(pool, float, count);
    uint64_t *key = GS_NEW(pool, uint64_t, count), *group = GS_NEW(pool, uint64_t, count);
    for (int64_t i = 0; i < count; i++) {
        if (!scanned)
            memcpy(values + i * width, gs_row(rows, i), (size_t)own_width * sizeof *values);
        if (from->target) { // scoring needs the values alone
            key[i] = gs_row_key(rows, i);
            group[i] = gs_row_group(rows, i);
            target[i] = gs_row_target(rows, i);
        }
    }
    gs_class_vectors *vectors = GS_NEW(pool, gs_class_vectors, 1);
    *vectors = (gs_class_vectors){.values = values,
                                  .own_width = own_width,
                                  .columns = {.kind = GS_NAMED_COLUMNS, .steps = own_width},
                                  .table = {.count = count,
                                            .width = width,
                                            .values = values,
                                            .columns = &vectors->columns,
                                            .key = key,
                                            .group = group,
                                            .target = target}};
    vectors->rows = gs_all_rows(pool, &vectors->table);
    return vectors;
}

void gs_class_vectors_advance(gs_class_vectors *vectors, const float *votes, float *means) {
    const int64_t width = vectors->columns.steps = vectors->table.width;
    for (int64_t i = 0; i < vectors->table.count; i++) {
        float sum = 0, voters = 0;
        for (int f = 0; f < GS_LAYER_FORESTS; f++) {
            const float vote = votes[i * GS_LAYER_FORESTS + f];
            vectors->values[i * width + vectors->own_width + f] = vote;
            sum += isnan(vote) ? 0 : vote;
            voters += !isnan(vote);
        }
        means[i] = voters > 0 ? sum / voters : NAN;
    }
}

static int64_t count_items(const gs_state *list) {
    int64_t count = 0;
    for (const gs_state *item = list ? list->first_child : NULL; item; item = item->next)
        count++;
    return count;
}

static gs_status open_forests(gs_pool *pool, const gs_state *item, int count, forest_set *opened,
                              gs_error *error) {
    for (int f = 0; f < count; f++) {
        GS_TRY(gs_trees_open(pool, gs_state_find_item(gs_state_find(item, "forests"), f),
                             opened->windows.length, &opened->forests[f], error));
        if (opened->forests[f].count == 0)
            return GS_FAIL(error, "a forest of the cascade has no trees");
    }
    return GS_OK;
}

static gs_status open_scans(gs_pool *pool, const gs_state *scans, int64_t inputs,
                            gs_cascade *cascade, gs_error *error) {
    cascade->scan_count = count_items(scans);
    cascade->scans = GS_NEW(pool, forest_set, cascade->scan_count);
    for (int64_t s = 0; s < cascade->scan_count; s++) {
        const gs_state *item = gs_state_find_item(scans, s);
        int64_t length, stride;
        GS_TRY(gs_state_get_int(item, "length", 1, inputs, &length, error));
        GS_TRY(gs_state_get_int(item, "stride", 1, GS_MOST_STEPS, &stride, error));
        cascade->scans[s].windows = gs_windows_over(inputs, length, stride);
        cascade->scanned += GS_SCAN_FORESTS * cascade->scans[s].windows.positions;
        if (cascade->scanned > GS_MOST_SCAN_VOTES)
            return GS_FAIL(error, "the scans have too many positions");
        GS_TRY(open_forests(pool, item, GS_SCAN_FORESTS, &cascade->scans[s], error));
    }
    return GS_OK;
}

gs_status gs_cascade_open(gs_pool *pool, const gs_state *model, int64_t inputs,
                          gs_cascade **cascade, gs_error *error) {
    gs_cascade *opened = *cascade = GS_NEW(pool, gs_cascade, 1);
    GS_TRY(gs_gives_log_odds(model, &opened->log_odds, error));
    GS_TRY(open_scans(pool, gs_state_find(model, "scans"), inputs, opened, error));
    const gs_state *layers = gs_state_find(model, "layers");
    const int64_t own_width = opened->scanned ? opened->scanned : inputs;
    opened->layer_count = count_items(layers);
    opened->layers = GS_NEW(pool, forest_set, opened->layer_count);
    if (opened->layer_count == 0)
        return GS_FAIL(error, "the part 'layers' is missing");
    for (int64_t l = 0; l < opened->layer_count; l++) {
        opened->layers[l].windows = (gs_windows){own_width + (l ? GS_LAYER_FORESTS : 0), 1, 1};
        GS_TRY(open_forests(pool, gs_state_find_item(layers, l), GS_LAYER_FORESTS,
                            &opened->layers[l], error));
    }
    return GS_OK;
}

static void predict_block(const gs_cascade *cascade, const gs_rows *rows, float *out) {
    GS_SCRATCH(scratch);
    gs_class_vectors *vectors = gs_class_vectors_create(scratch, rows, cascade->scanned);
    float *column = vectors->values;
    for (const forest_set *scan = cascade->scans; scan < cascade->scans + cascade->scan_count;
         scan++)
        for (int f = 0; f < GS_SCAN_FORESTS; f++, column += scan->windows.positions)
            gs_forest_vote(&scan->forests[f], &scan->windows, NULL, rows, column,
                           vectors->table.width);
    float *votes = GS_NEW(scratch, float, (rows->count * GS_LAYER_FORESTS));
    for (const forest_set *layer = cascade->layers; layer < cascade->layers + cascade->layer_count;
         layer++) {
        for (int f = 0; f < GS_LAYER_FORESTS; f++)
            gs_forest_vote(&layer->forests[f], &layer->windows, NULL, &vectors->rows, votes + f,
                           GS_LAYER_FORESTS);
        gs_class_vectors_advance(vectors, votes, out);
    }
}

void gs_cascade_predict(const gs_cascade *cascade, const gs_rows *rows, float *out) {
    for (int64_t first = 0; first < rows->count; first += BLOCK_ROWS) {
        const gs_rows block = gs_rows_slice(rows, first, gs_min(BLOCK_ROWS, rows->count - first));
        predict_block(cascade, &block, out + first);
    }
    if (cascade->log_odds)
        gs_to_log_odds(out, rows->count);
}
