#include "src/forest/grow.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"

enum { FEWEST_ROUGH_ROWS = 5000, LOOK_AHEAD = 24, CACHE_LINE = 64 };

typedef struct {
    uint32_t offset; // of its first value in the table
    uint32_t level;
} sample;

struct gs_forest_grower {
    const gs_forest_table *table;
    const gs_forest_plan *plan;
    gs_cut_rules rules;
    gs_rng rng;
    // A split moves a node's samples to the same places in the other array.
    sample *samples[2];
    int32_t *features; // shuffled as they are drawn
    gs_class_tally (*histogram)[GS_CUT_LANES];
    gs_node *nodes;
    int32_t node_count, depth;
};

// A node that has yet to grow.
typedef struct {
    int32_t node, depth;
    int64_t first;
    gs_class_tally total;
} branch;

gs_forest_grower *gs_forest_grower_create(gs_pool *pool, const gs_forest_table *table,
                                          const gs_forest_plan *plan) {
    const int64_t capacity = plan->windows.positions > 1 ? GS_MOST_SCANNED_SAMPLES : table->rows;
    const int64_t most_leaves = gs_min(plan->most_leaves, capacity / plan->min_leaf + 1);
    gs_forest_grower *grower = GS_NEW(pool, gs_forest_grower, 1);
    *grower = (gs_forest_grower){
        .table = table,
        .plan = plan,
        .rules = {.criterion = plan->criterion,
                  .random_cuts = plan->random_cuts,
                  .min_leaf = (int32_t)plan->min_leaf,
                  .honest_weight = table->honest_weight,
                  // Where the features are drawn by lot, so may the last few bins be.
                  .rough = plan->tried_features < plan->windows.length &&
                           table->rows >= FEWEST_ROUGH_ROWS},
        .samples = {GS_NEW(pool, sample, capacity + LOOK_AHEAD),
                    GS_NEW(pool, sample, capacity + LOOK_AHEAD)},
        .features = GS_NEW(pool, int32_t, plan->windows.length),
        .histogram = gs_alloc(pool, 1, sizeof(gs_lane_histogram)),
        .nodes = GS_NEW(pool, gs_node, 2 * most_leaves)};
    return grower;
}

static int64_t draw_rows(gs_forest_grower *grower, gs_bag bag) {
    const gs_forest_table *table = grower->table;
    int64_t count = 0;
    for (int64_t row = 0; row < table->rows; row++) {
        grower->samples[0][count] =
            (sample){(uint32_t)(row * table->bins.features), table->level[row]};
        count += gs_in_bag(&bag, table->group[row]);
    }
    return count;
}

// All the bag's windows or, if they are too many, evenly spaced ones from a random start in each
// row.
static int64_t draw_windows(gs_forest_grower *grower, gs_bag bag) {
    const gs_forest_table *table = grower->table;
    const gs_windows windows = grower->plan->windows;
    const double offered = (double)(table->rows * windows.positions) * bag.all.share;
    const double gap = fmax(1, offered / GS_SCANNED_SAMPLES);
    int64_t count = 0;
    for (int64_t row = 0; row < table->rows; row++) {
        if (!gs_in_bag(&bag, table->group[row]))
            continue;
        double position = gs_uniform(gs_next(&grower->rng)) * gap;
        while (position < (double)windows.positions && count < GS_MOST_SCANNED_SAMPLES) {
            const int64_t offset = row * table->bins.features + (int64_t)position * windows.stride;
            grower->samples[0][count++] = (sample){(uint32_t)offset, table->level[row]};
            position += gap;
        }
    }
    return count;
}

static gs_class_tally draw_samples(gs_forest_grower *grower, const gs_bags *bags, int64_t tree) {
    const int64_t count = (grower->plan->windows.positions > 1 ? draw_windows : draw_rows)(
        grower, gs_bag_of(bags, tree));
    gs_class_tally total = 0;
    for (int64_t i = 0; i < count; i++)
        total += gs_tally_of(1, grower->samples[0][i].level);
    return total;
}

GS_INLINE void count_in_lanes(const gs_forest_grower *grower, const sample *samples, int64_t count,
                              const int32_t *features, int lanes) {
    gs_class_tally(*histogram)[GS_CUT_LANES] = grower->histogram;
    const bool one_line = grower->plan->windows.length <= CACHE_LINE;
    const uint8_t *column[GS_CUT_LANES] = {grower->table->values};
    for (int lane = 0; lane < lanes; lane++)
        column[lane] = grower->table->values + features[lane];
    for (int64_t i = 0; i < count; i++) {
        const uint32_t offset = samples[i].offset, ahead = samples[i + LOOK_AHEAD].offset;
        const gs_class_tally one = gs_tally_of(1, samples[i].level);
        __builtin_prefetch(column[0] + ahead);
        for (int lane = 1; !one_line && lane < lanes; lane++)
            __builtin_prefetch(column[lane] + ahead);
        for (int lane = 0; lane < lanes; lane++)
            histogram[column[lane][offset]][lane] += one;
    }
}

// Fills at least `lanes` lanes. Each constant width gets an unrolled loop of its own.
static void count_samples(const gs_forest_grower *grower, const sample *samples, int64_t count,
                          const int32_t *drawn, int lanes) {
    int32_t features[GS_CUT_LANES];
    for (int lane = 0; lane < GS_CUT_LANES; lane++)
        features[lane] = drawn[gs_min(lane, lanes - 1)];
    if (lanes == 1)
        count_in_lanes(grower, samples, count, features, 1);
    else if (lanes <= GS_CUT_LANES / 2)
        count_in_lanes(grower, samples, count, features, GS_CUT_LANES / 2);
    else
        count_in_lanes(grower, samples, count, features, GS_CUT_LANES);
}

// A partial Fisher-Yates shuffle, which draws the next `count` features without replacement.
static void draw_features(gs_forest_grower *grower, int64_t first, int count) {
    int32_t *features = grower->features;
    for (int64_t i = first; i < first + count; i++) {
        const int64_t other = i + gs_below(gs_next(&grower->rng), grower->plan->windows.length - i);
        const int32_t drawn = features[other];
        features[other] = features[i];
        features[i] = drawn;
    }
}

// Tries the plan's count of features, and as many again while none of them can split the node.
static gs_lane_cut choose_split(gs_forest_grower *grower, const sample *samples,
                                gs_class_tally total, int32_t *feature) {
    const int64_t features = grower->plan->windows.length, tried = grower->plan->tried_features;
    gs_lane_cut best = {.gain = -1};
    for (int64_t seen = 0; seen < features && (seen < tried || best.gain < 0);) {
        const int64_t wanted = seen < tried ? tried - seen : gs_min(tried, features - seen);
        const int lanes = (int)gs_min(wanted, GS_CUT_LANES);
        draw_features(grower, seen, lanes);
        count_samples(grower, samples, gs_tally_count(total), grower->features + seen, lanes);
        const gs_lane_cut cut =
            gs_find_cut(&grower->rules, grower->histogram, lanes, total, &grower->rng);
        if (cut.gain > best.gain) {
            best = cut;
            *feature = grower->features[seen + cut.lane];
        }
        seen += lanes;
    }
    return best;
}

static void partition(const uint8_t *column, const gs_lane_cut *cut, const sample *from,
                      int64_t count, sample *to) {
    // Where missing values go right, subtracting one turns their bin 0 into 255.
    const uint8_t wrap = !cut->missing_left, last_left = (uint8_t)(cut->bin - wrap);
    int64_t left = 0, right = gs_tally_count(cut->left);
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(column + from[i + LOOK_AHEAD].offset);
        const int64_t goes_left = (uint8_t)(column[from[i].offset] - wrap) <= last_left;
        to[right + ((left - right) & -goes_left)] = from[i];
        left += goes_left;
        right += 1 - goes_left;
    }
}

static bool is_pure(const sample *samples, gs_class_tally total) {
    const int64_t count = gs_tally_count(total);
    int64_t same = gs_tally_sum(total) == count * samples[0].level;
    while (same && same < count && samples[same].level == samples[0].level)
        same++;
    return same == count;
}

static gs_node new_leaf(const gs_forest_grower *grower, gs_class_tally total) {
    const gs_forest_table *table = grower->table;
    const double sum = (double)gs_tally_sum(total);
    const double weight = sum + (gs_tally_count(total) - sum) * table->honest_weight;
    const double mean = table->least_target + sum / weight * table->level_size;
    return (gs_node){.feature = GS_LEAF,
                     .value = (float)(mean / (double)grower->plan->trees),
                     .cover = (float)weight};
}

// A node's budget of leaves is divided between its children in proportion to this: the child's size
// times the largest standard deviation that its mean allows. For labels it is sqrt(thieves * honest
// meters).
static double leaf_demand(const gs_forest_grower *grower, gs_class_tally side) {
    const double sum = (double)gs_tally_sum(side);
    return sqrt(sum * ((double)gs_tally_count(side) * grower->table->top_level - sum)) + 1e-3;
}

// Grows depth first, so that a subtree's rows stay in the cache. The child with the smaller budget
// goes first, and its sibling gets what it leaves unused. Returns the leaves used, at most
// `leaves`.
static int64_t grow(gs_forest_grower *grower, branch at, int64_t leaves) {
    const int64_t count = gs_tally_count(at.total);
    const sample *samples = grower->samples[at.depth % 2] + at.first;
    gs_node *node = &grower->nodes[at.node];
    *node = new_leaf(grower, at.total);
    if (leaves < 2 || count < 2 * grower->plan->min_leaf || at.depth == grower->plan->most_levels ||
        is_pure(samples, at.total))
        return 1;
    const gs_lane_cut cut = choose_split(grower, samples, at.total, &node->feature);
    if (cut.gain < 0)
        return 1;
    node->threshold = grower->table->bins.of[node->feature].upper[cut.bin];
    node->missing_left = cut.missing_left;
    node->left = grower->node_count;
    grower->node_count += 2;
    grower->depth = (int32_t)gs_max(grower->depth, at.depth + 1);
    partition(grower->table->values + node->feature, &cut, samples, count,
              grower->samples[1 - at.depth % 2] + at.first);

    const branch sides[] = {
        {node->left, at.depth + 1, at.first, cut.left},
        {node->left + 1, at.depth + 1, at.first + gs_tally_count(cut.left), at.total - cut.left}};
    const double demands[] = {leaf_demand(grower, sides[0].total),
                              leaf_demand(grower, sides[1].total)};
    const int lesser = demands[1] < demands[0];
    const double share = (double)leaves * demands[lesser] / (demands[0] + demands[1]);
    const int64_t used = grow(grower, sides[lesser], gs_max(1, (int64_t)(share + 0.5)));
    return used + grow(grower, sides[!lesser], leaves - used);
}

gs_tree gs_grow_forest_tree(gs_forest_grower *grower, int64_t number) {
    const gs_forest_plan *plan = grower->plan;
    grower->rng = (gs_rng){.stream = gs_stream(plan->bags.seed, "tree", (uint64_t)number)};
    for (int32_t f = 0; f < plan->windows.length; f++)
        grower->features[f] = f;
    grower->node_count = 1;
    grower->depth = 0;
    const gs_class_tally total = draw_samples(grower, &plan->bags, number);
    if (total)
        grow(grower, (branch){.total = total}, plan->most_leaves);
    else // the bag is empty, so the tree predicts the mean of all rows
        grower->nodes[0] = new_leaf(grower, draw_samples(grower, &(gs_bags){.share = 1}, number));
    return (gs_tree){grower->nodes, grower->node_count, grower->depth};
}
