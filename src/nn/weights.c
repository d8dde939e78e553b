#include "src/nn/weights.h"

#include "src/base/numeric.h"
#include "src/base/random.h"

#include <string.h>

enum { HUGE_PAGE = 2 << 20, LEAST_HUGE_BYTES = 256 << 10 };

// Aligns a large buffer to huge pages. Ranks on one node copy these buffers from each other at
// every step, and that has a cost for each page.
static void *on_huge_pages(gs_pool *pool, int64_t bytes) {
    if (bytes < LEAST_HUGE_BYTES)
        return gs_alloc(pool, bytes, 1);
    char *block = gs_alloc(pool, bytes + 2 * HUGE_PAGE, 1);
    return block + (-(uintptr_t)block & (HUGE_PAGE - 1));
}

static void allocate(gs_network *network) {
    if (network->weights)
        return;
    network->weights = on_huge_pages(network->pool, network->parameters * (int64_t)sizeof(float));
    network->gradient =
        on_huge_pages(network->pool, network->parameters * (int64_t)sizeof(int32_t));
    for (int i = 0; i < network->tensor_count; i++) {
        gs_tensor *tensor = network->tensors[i];
        tensor->values = network->weights + tensor->offset;
        tensor->gradient.values = network->gradient + tensor->offset;
    }
    int64_t largest = 0;
    for (const gs_layer *layer = network->first; layer; layer = layer->next)
        largest = gs_max(largest, layer->size);
    for (int i = 0; i < GS_MOST_LAYER_INPUTS; i++)
        network->spare[i] =
            gs_alloc(network->pool, network->microbatch_rows * largest, sizeof(float));
}

void gs_weights_initialise(gs_network *network, uint64_t seed) {
    allocate(network);
    for (int i = 0; i < network->tensor_count; i++) {
        const gs_tensor *tensor = network->tensors[i];
        const uint64_t stream = gs_stream(seed, tensor->layer_name, gs_hash_text(tensor->name));
        for (int64_t k = 0; k < tensor->rows * tensor->columns; k++)
            tensor->values[k] =
                tensor->centre + tensor->spread * (float)(2 * gs_uniform(gs_draw(stream, k)) - 1);
    }
}

static gs_status find(const gs_state *group, const gs_tensor *tensor, const gs_state **found,
                      gs_error *error) {
    const gs_status status =
        gs_state_get_finite(gs_state_find(group, tensor->layer_name), tensor->name, GS_F32,
                            tensor->rows, tensor->columns, found, error);
    return gs_error_within(error, status, tensor->layer_name);
}

void gs_weights_inherit(gs_network *network, const gs_state *saved) {
    for (int i = 0; i < network->tensor_count; i++) {
        const gs_tensor *tensor = network->tensors[i];
        const gs_state *found;
        gs_error absent;
        if (find(saved, tensor, &found, &absent) == GS_OK)
            memcpy(tensor->values, found->data, tensor->rows * tensor->columns * sizeof(float));
    }
}

void gs_weights_save(const gs_network *network, gs_state *group) {
    for (int i = 0; i < network->tensor_count; i++) {
        const gs_tensor *tensor = network->tensors[i];
        gs_state_put(gs_state_group(group, tensor->layer_name), tensor->name, GS_F32, tensor->rows,
                     tensor->columns, tensor->values);
    }
}

gs_status gs_weights_load(gs_network *network, const gs_state *group, gs_error *error) {
    for (int i = 0; i < network->tensor_count; i++) {
        const gs_state *found;
        GS_TRY(find(group, network->tensors[i], &found, error));
    }
    allocate(network);
    gs_weights_inherit(network, group);
    return GS_OK;
}
