#include "scaling/memory_need.h"

#include <math.h>

gs_memory_need gs_training_need(const gs_setup *setup, const gs_source *rows) {
    (void)setup;
    const double row = (double)rows->width * sizeof(float) + sizeof(gs_meter);
    return (gs_memory_need){.least = {0, row}, .likely = {60e6, 1.4 * row + 200}};
}

gs_memory_need gs_scoring_need(void) {
    return (gs_memory_need){.least = {0, sizeof(gs_meter)}, .likely = {40e6, 600}};
}

double gs_rank_bytes(const gs_memory_rates *rates, int64_t meters, int64_t ranks,
                     int ranks_a_node) {
    return rates->a_rank + rates->a_meter * (double)meters / (double)ranks +
           fmin(rates->a_node * (double)meters, rates->node_cap) / ranks_a_node;
}
