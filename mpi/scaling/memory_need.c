// The constants that no type gives are measured: tests/peers/bench_memory.py prints the estimates
// beside the peaks.
#include "scaling/memory_need.h"

#include "forest/split.h"
#include "train/forest/table.h"

#include <math.h>

static const double BLOCK_BYTES = 40e6;     // the buffers that readings stream through
static const double SORTING_BYTES = 32;     // a meter, to put a data set in order
static const double SPLIT_BYTES = 120;      // a meter: keys, strata, selections and scores
static const double LISTING_BYTES = 160;    // a meter, to rank the suspects and write them
static const double SHORTLIST_BYTES = 32e6; // the readings of likely suspects
static const double GRADIENT_BYTES = 48;    // a boosted row
static const double HISTOGRAM_BYTES = 2048; // a feature in a boosted leaf
static const double FOREST_BYTES = 20e6;    // the trees of one model
static const double SAMPLE_BYTES = 16;      // a row of a growing tree
static const double SCANNED_VOTES = 128;    // of a cascade's usual windows
static const double WEIGHT_BYTES = 24;      // with its gradient, moments and best value

static double training_share(const gs_method_options *method) {
    const double held_out =
        method->holdout == GS_UNSET ? 1.0 / (double)method->folds : method->holdout;
    return (1 - held_out) * method->train_share;
}

static double last_or(const gs_sizes *sizes, double otherwise) {
    return sizes->count ? (double)sizes->items[sizes->count - 1] : otherwise;
}

// Adds a stage before the classifier, and returns the width of its output.
static double add_features(gs_memory_rates *rates, gs_family family, const gs_options *options,
                           double inputs) {
    const gs_network_options *network = &options->network;
    double outputs = inputs;
    if (family == GS_PROJECTION) {
        outputs = (double)options->projection.components;
        rates->a_rank += 3 * inputs * inputs * sizeof(double);
    } else if (family == GS_CONVOLUTIONAL_NETWORK) {
        outputs = (double)network->dense;
        rates->a_rank += 30e3 * inputs;
    } else if (family == GS_AUTOENCODER) {
        outputs = last_or(&network->encoder, 20);
        rates->a_rank += 2 * inputs * 125 * WEIGHT_BYTES;
    }
    rates->a_meter += outputs * sizeof(float) + 3 * sizeof(int64_t);
    return outputs;
}

static void add_boosting(gs_memory_rates *rates, const gs_options *options, double inputs) {
    const double leaves = (double)gs_int_or(options->tree.leaves, 63);
    rates->a_rank += fmin(leaves * inputs * HISTOGRAM_BYTES, 200e6);
    // The bins are kept by row and by column.
    rates->a_meter += training_share(&options->method) * (2 * inputs + GRADIENT_BYTES);
}

static void add_forests(gs_memory_rates *rates, const gs_options *options, double inputs) {
    const gs_method_options *method = &options->method;
    rates->a_rank += FOREST_BYTES * (double)(method->holdout == GS_UNSET ? method->folds + 1 : 2);
    rates->table_share = training_share(method);
    rates->table_row = inputs + GS_BYTES_BESIDE_BINS;
    rates->table_room = options->forest.table_megabytes * 1e6;
    rates->a_meter += rates->table_share * inputs;
}

static void add_classifier(gs_memory_rates *rates, gs_family family, const gs_options *options,
                           double inputs) {
    if (family == GS_BOOSTER)
        add_boosting(rates, options, inputs);
    if (family == GS_DENSE_NETWORK)
        rates->a_rank += inputs * 128 * WEIGHT_BYTES;
    if (family == GS_FOREST || family == GS_BLEND || family == GS_CASCADE)
        add_forests(rates, options, inputs);
    // A blend's boosters come after its forest, and take more for each meter.
    if (family == GS_BLEND)
        rates->a_meter += rates->table_share * (inputs + GRADIENT_BYTES);
    if (family == GS_CASCADE)
        rates->a_meter += rates->table_share * fmin(inputs, SCANNED_VOTES) * sizeof(float);
}

static gs_memory_need holding(double row_bytes, double beside) {
    const double held = row_bytes + sizeof(gs_meter);
    return (gs_memory_need){.least = {0, held}, .likely = {BLOCK_BYTES, held + beside}};
}

gs_memory_need gs_training_need(const gs_setup *setup, const gs_source *rows) {
    const gs_method *method = &setup->method;
    gs_memory_need need = holding((double)rows->width * sizeof(float), SPLIT_BYTES);
    double width = (double)rows->calendar.steps;
    for (int i = 0; i + 1 < method->stage_count; i++) {
        const bool scales = method->stages[i] == &gs_scale_stage;
        width = add_features(&need.likely, scales ? GS_SMALL_MODEL : method->features->family,
                             &setup->options, width);
    }
    add_classifier(&need.likely, method->classifier->family, &setup->options, width);
    return need;
}

gs_memory_need gs_scoring_need(void) {
    gs_memory_need need = holding(sizeof(double), LISTING_BYTES);
    need.likely.a_rank += SHORTLIST_BYTES;
    return need;
}

gs_memory_need gs_holding_need(const gs_source *readings) {
    return holding((double)readings->width * sizeof(float), SORTING_BYTES);
}

double gs_rank_bytes(const gs_memory_rates *rates, int64_t meters, int64_t ranks,
                     int ranks_a_node) {
    const double own = rates->a_rank + rates->a_meter * (double)meters / (double)ranks;
    if (!rates->table_row)
        return own;
    const double rows = fmin(rates->table_share * (double)meters,
                             fmin(rates->table_room / rates->table_row, GS_MOST_SAMPLES));
    const double table = rows * rates->table_row;
    const bool copied = gs_ranks_copy_table(table, ranks_a_node, rates->table_room);
    return own + rows * SAMPLE_BYTES + (copied ? table : table / ranks_a_node);
}
