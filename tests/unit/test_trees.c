// Saved sums of trees: checking, prediction and contributions.
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/tree/contributions.h"
#include "src/tree/predict.h"
#include "src/tree/walk.h"
#include "tests/support/check.h"

#include <stdlib.h>

enum { FEATURES = 6, ROWS = 150, MANY_ROWS = 700 };

// Few distinct values, so that rows often lie exactly on a threshold.
static float draw_value(gs_rng *rng) {
    static const float VALUES[] = {-INFINITY, -2, -0.0f, 0, 1e-40f, 0.5f, 3, INFINITY};
    return VALUES[gs_below(gs_next(rng), GS_COUNT(VALUES))];
}

static void append_random_tree(gs_state *group, int32_t leaves, gs_rng *rng) {
    GS_SCRATCH(scratch);
    gs_node *nodes = GS_NEW(scratch, gs_node, 2 * leaves);
    nodes[0] = (gs_node){.feature = GS_LEAF, .value = 1, .cover = 100};
    for (int32_t count = 1; count < 2 * leaves - 1;) {
        gs_node *node = &nodes[gs_below(gs_next(rng), count)];
        if (node->feature != GS_LEAF)
            continue;
        node->feature = (int32_t)gs_below(gs_next(rng), FEATURES);
        node->threshold = draw_value(rng);
        node->missing_left = gs_next(rng) & 1;
        node->left = count;
        const double share = 0.05 + 0.9 * gs_uniform(gs_next(rng));
        for (int side = 0; side < 2; side++)
            nodes[count++] = (gs_node){.feature = GS_LEAF,
                                       .value = (float)gs_normal(gs_next(rng)),
                                       .cover = (float)(node->cover * (side ? share : 1 - share))};
    }
    gs_trees_append(group, &(gs_tree){nodes, (int32_t)(2 * leaves - 1)}, 1);
}

static gs_state *random_sum(gs_pool *pool, int32_t most_leaves) {
    gs_rng rng = {.stream = (uint64_t)most_leaves};
    gs_state *group = gs_state_create(pool);
    gs_trees_set_base(group, -0.25);
    for (int32_t leaves = most_leaves; leaves > 0; leaves /= 2)
        append_random_tree(group, leaves, &rng);
    return group;
}

static gs_trees open_sum(gs_pool *pool, const gs_state *group) {
    gs_error error;
    gs_trees trees;
    assert_ok(gs_trees_open(pool, group, FEATURES, &trees, &error), &error);
    return trees;
}

static gs_rows random_rows(gs_pool *pool) {
    gs_rng rng = {.stream = 1};
    float *values = GS_NEW(pool, float, (ROWS * FEATURES));
    for (int i = 0; i < ROWS * FEATURES; i++)
        values[i] = gs_next(&rng) % 5 ? draw_value(&rng) : NAN;
    const gs_table table = {.count = ROWS, .width = FEATURES, .values = values};
    return gs_all_rows(pool, gs_copy(pool, &table, 1, sizeof table));
}

static void assert_plain_walk(const gs_trees *trees, const gs_rows *rows) {
    for (int plain = 1; plain >= 0; plain--) {
        setenv("GRIDSIFT_SIMD", plain ? "plain" : "", 1);
        float predicted[MANY_ROWS];
        gs_trees_predict(trees, rows, predicted);
        for (int i = 0; i < rows->count; i++) {
            float sum = trees->base;
            for (int64_t t = 0; t < trees->count; t++)
                sum += gs_tree_leaf(&trees->tree[t], gs_row(rows, i))->value;
            assert_near(predicted[i], sum, 0);
        }
    }
}

TEST(small_and_large_trees_predict_the_bits_of_a_plain_walk) {
    GS_SCRATCH(pool);
    const gs_rows rows = random_rows(pool);
    for (int32_t leaves = 1; leaves <= 4096; leaves *= 4) {
        const gs_trees trees = open_sum(pool, random_sum(pool, leaves));
        assert_plain_walk(&trees, &rows);
    }
}

TEST(any_count_of_thresholds_on_a_feature_predicts_the_same) {
    GS_SCRATCH(pool);
    float values[MANY_ROWS][FEATURES] = {{NAN}};
    for (int i = 1; i < MANY_ROWS; i++)
        values[i][0] = (float)i / 2 - 2;
    const gs_table table = {.count = MANY_ROWS, .width = FEATURES, .values = *values};
    const gs_rows rows = gs_all_rows(pool, &table);
    gs_state *group = gs_state_create(pool);
    gs_trees_set_base(group, 0);
    for (int count = 1; count < 258; count++) {
        const gs_node stump[] = {{0, (float)(count * 100 % 257), 1, count % 2, 0, 2},
                                 {GS_LEAF, .value = 0, .cover = 1},
                                 {GS_LEAF, .value = (float)count, .cover = 1}};
        gs_trees_append(group, &(gs_tree){stump, GS_COUNT(stump)}, 1);
        const gs_trees trees = open_sum(pool, group);
        assert_int_equal(gs_predictor_create(pool, &trees).binned != NULL, count < 255);
        assert_plain_walk(&trees, &rows);
    }
}

TEST(keeping_the_first_trees_leaves_a_valid_sum) {
    GS_SCRATCH(pool);
    gs_state *group = random_sum(pool, 16);
    gs_trees_keep(group, 2);
    assert_int_equal(open_sum(pool, group).count, 2);
    assert_int_equal(gs_state_find(group, "value")->rows, 31 + 15);
}

static void assert_damage_refused(const char *part, int64_t at, const void *value,
                                  const char *words) {
    GS_SCRATCH(pool);
    gs_state *group = random_sum(pool, 16);
    memcpy((int32_t *)gs_state_find(group, part)->data + at, value, sizeof(int32_t));
    gs_error error;
    gs_trees trees;
    assert_refused(gs_trees_open(pool, group, FEATURES, &trees, &error), &error, words);
}

TEST(damaged_trees_are_refused) {
    assert_damage_refused("left", 0, &(int32_t){0}, "child out of range");
    assert_damage_refused("left", 0, &(int32_t){30}, "child out of range");
    assert_damage_refused("left", 0, &(int32_t){3}, "without a parent");
    assert_damage_refused("feature", 0, &(int32_t){FEATURES}, "feature that does not exist");
    assert_damage_refused("feature", 0, &(int32_t){-2}, "feature that does not exist");
    assert_damage_refused("node_count", 0, &(int32_t){0}, "no root");
    assert_damage_refused("node_count", 0, &(int32_t){INT32_MAX}, "feature");
    assert_damage_refused("value", 30, &(float){NAN}, "no training gives");
    assert_damage_refused("cover", 1, &(float){0}, "no training gives");
}

// The mean of the leaves when only the features in the bits of `known` are known.
static double expectation(const gs_node *nodes, const gs_node *node, const float *row,
                          unsigned known) {
    if (node->feature == GS_LEAF)
        return node->value;
    const gs_node *child = &nodes[node->left];
    if (known >> node->feature & 1)
        return expectation(nodes, child + !gs_goes_left(node, row[node->feature]), row, known);
    return (child[0].cover * expectation(nodes, child, row, known) +
            child[1].cover * expectation(nodes, child + 1, row, known)) /
           node->cover;
}

static double shapley_value(const double *worth, int feature) {
    double value = 0;
    for (unsigned known = 0; known < 1u << FEATURES; known++) {
        const int size = __builtin_popcount(known);
        if (!(known >> feature & 1))
            value += tgamma(size + 1) * tgamma(FEATURES - size) / tgamma(FEATURES + 1) *
                     (worth[known | 1u << feature] - worth[known]);
    }
    return value;
}

TEST(contributions_are_the_shapley_values_of_their_definition) {
    GS_SCRATCH(pool);
    const gs_rows rows = random_rows(pool);
    for (int32_t leaves = 1; leaves <= 256; leaves *= 4) {
        const gs_trees trees = open_sum(pool, random_sum(pool, leaves));
        double found[ROWS][FEATURES + 1];
        gs_trees_contributions(&trees, &rows, found[0]);
        for (int i = 0; i < 20; i++) {
            double worth[1 << FEATURES] = {0};
            for (unsigned known = 0; known < 1u << FEATURES; known++)
                for (const gs_tree *tree = trees.tree; tree < trees.tree + trees.count; tree++)
                    worth[known] += expectation(tree->nodes, tree->nodes, gs_row(&rows, i), known);
            for (int f = 0; f < FEATURES; f++)
                assert_near(found[i][f], shapley_value(worth, f), 1e-6);
            assert_near(found[i][FEATURES], trees.base + worth[0], 1e-6);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_and_large_trees_predict_the_bits_of_a_plain_walk),
        cmocka_unit_test(any_count_of_thresholds_on_a_feature_predicts_the_same),
        cmocka_unit_test(keeping_the_first_trees_leaves_a_valid_sum),
        cmocka_unit_test(damaged_trees_are_refused),
        cmocka_unit_test(contributions_are_the_shapley_values_of_their_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
