#include "src/forest/vote.h"

#include "src/base/numeric.h"
#include "src/tree/walk.h"

enum { WINDOWS_PER_BLOCK = 8192 };
// Added to p and to 1 - p to keep the log-odds finite. Clipping would tie the extreme scores.
static const double MARGIN = 1e-4;

// The rows of one block that a tree votes on, their windows, and its value for each.
typedef struct {
    int64_t *row;
    const float **window;
    float *value;
} tree_inputs;

static int64_t list_rows(const gs_bags *bags, int64_t tree, const gs_rows *rows, int64_t *listed) {
    const gs_bag bag = bags ? gs_bag_of(bags, tree) : (gs_bag){0};
    int64_t count = 0;
    for (int64_t i = 0; i < rows->count; i++) {
        listed[count] = i;
        count += !bags || gs_may_vote(&bag, gs_row_group(rows, i));
    }
    return count;
}

static void vote_on_block(const gs_trees *trees, const gs_windows *windows, const gs_bags *bags,
                          const gs_rows *rows, const tree_inputs *inputs, float *out,
                          int64_t out_stride) {
    GS_SCRATCH(scratch);
    const int64_t positions = windows->positions;
    float *sums = GS_NEW(scratch, float, (rows->count * positions));
    int32_t *voters = GS_NEW(scratch, int32_t, rows->count);
    for (int64_t t = 0; t < trees->count; t++) {
        const int64_t count = list_rows(bags, t, rows, inputs->row);
        for (int64_t i = 0; i < count; i++)
            for (int64_t p = 0; p < positions; p++) {
                inputs->window[i * positions + p] =
                    gs_row(rows, inputs->row[i]) + p * windows->stride;
                inputs->value[i * positions + p] = 0;
            }
        gs_tree_add(&trees->tree[t], inputs->window, count * positions, inputs->value);
        for (int64_t i = 0; i < count; i++) {
            voters[inputs->row[i]]++;
            for (int64_t p = 0; p < positions; p++)
                sums[inputs->row[i] * positions + p] += inputs->value[i * positions + p];
        }
    }
    for (int64_t i = 0; i < rows->count; i++) {
        const float scale = voters[i] ? (float)trees->count / (float)voters[i] : NAN;
        for (int64_t p = 0; p < positions; p++)
            out[i * out_stride + p] = sums[i * positions + p] * scale;
    }
}

void gs_forest_vote(const gs_trees *trees, const gs_windows *windows, const gs_bags *bags,
                    const gs_rows *rows, float *out, int64_t out_stride) {
    GS_SCRATCH(scratch);
    const int64_t block = gs_ceil_div(WINDOWS_PER_BLOCK, windows->positions);
    const tree_inputs inputs = {GS_NEW(scratch, int64_t, block),
                                GS_NEW(scratch, const float *, (block * windows->positions)),
                                GS_NEW(scratch, float, (block * windows->positions))};
    for (int64_t first = 0; first < rows->count; first += block) {
        const gs_rows part = gs_rows_slice(rows, first, gs_min(block, rows->count - first));
        vote_on_block(trees, windows, bags, &part, &inputs, out + first * out_stride, out_stride);
    }
}

void gs_to_log_odds(float *probabilities, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const double p = fmin(fmax(probabilities[i], 0), 1);
        probabilities[i] = (float)log((p + MARGIN) / (1 - p + MARGIN));
    }
}

gs_status gs_gives_log_odds(const gs_state *model, bool *log_odds, gs_error *error) {
    int64_t flag;
    GS_TRY(gs_state_get_int(model, "log_odds", 0, 1, &flag, error));
    *log_odds = flag;
    return GS_OK;
}
