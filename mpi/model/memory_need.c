// The constants that no type gives are measured: tests/peers/bench_memory.py prints the estimates
// beside the peaks.
#include "mpi/model/memory_need.h"

#include "mpi/train/forest/table.h"
#include "src/forest/split.h"

#include <math.h>

static const double BLOCK_BYTES = 40e6;     // the buffers that readings stream through
static const double SORTING_BYTES = 32;     // a meter, to put a data set in order
static const double SPLIT_BYTES = 120;      // a meter: keys, strata, selections and scores
static const double LISTING_BYTES = 160;    // a meter, to rank the suspects and write them
static const double SHORTLIST_BYTES = 32e6; // the readings of likely suspects
static const double SAMPLE_BYTES = 16;      // a row of a growing tree

static double training_share(const gs_method_options *method) {
    const double held_out =
        method->holdout == GS_UNSET ? 1.0 / (double)method->folds : method->holdout;
    return (1 - held_out) * method->train_share;
}

static gs_memory_need holding(double row_bytes, double beside) {
    const double held = row_bytes + sizeof(gs_meter);
    return (gs_memory_need){.least = {0, held}, .likely = {BLOCK_BYTES, held + beside}};
}

gs_memory_need gs_training_need(const gs_setup *setup, const gs_source *rows) {
    const gs_method *method = &setup->method;
    gs_memory_need need = holding((double)rows->width * sizeof(float), SPLIT_BYTES);
    const gs_method_options *split = &setup->options.method;
    const gs_stage_options options = gs_stage_options_of(&setup->options);
    gs_memory_estimate estimate = {.rates = need.likely,
                                   .columns = (double)rows->calendar.steps,
                                   .training_share = training_share(split),
                                   .models = split->holdout == GS_UNSET ? (double)split->folds : 1};
    for (int i = 0; i < method->stage_count; i++) {
        if (method->stages[i]->memory)
            method->stages[i]->memory(&options, &estimate);
        // Each stage but the last leaves a table of its output.
        if (i + 1 < method->stage_count)
            estimate.rates.a_meter += estimate.columns * sizeof(float) + 3 * sizeof(int64_t);
    }
    need.likely = estimate.rates;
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
