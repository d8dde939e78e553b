#include "mpi/train/network/step.h"

#include "src/base/random.h"

#include <math.h>
#include <string.h>

// What the ranks add up to learn whether the gradient overflowed. It is summed as int64_t values.
struct gs_batch_totals {
    gs_exact loss;
    int64_t rows;
    int64_t bounds[]; // of the tensors' sums
};

static size_t totals_bytes(const gs_network *network) {
    return sizeof(struct gs_batch_totals) + (size_t)network->tensor_count * sizeof(int64_t);
}

gs_parallel_optimiser gs_parallel_optimiser_create(gs_pool *pool, gs_comm *comm,
                                                   gs_network *network,
                                                   const gs_network_plan *plan) {
    const int64_t first = network->tensors[network->frozen_tensors]->offset;
    const int64_t end = network->parameters;
    return (gs_parallel_optimiser){.comm = comm,
                                   .network = network,
                                   .plan = plan,
                                   .slices = gs_slices_plan(comm, first, end),
                                   .moments = {GS_NEW(pool, float, end), GS_NEW(pool, float, end)},
                                   .totals = gs_alloc(pool, 1, totals_bytes(network)),
                                   .squares = GS_NEW(pool, int64_t, 2 * network->tensor_count)};
}

static void prepare(const gs_loader *loader, int64_t step) {
    if (loader->prepare)
        loader->prepare(loader->self, step);
}

static void sum_batch_outputs(gs_parallel_optimiser *parallel, int64_t step) {
    gs_network *network = parallel->network;
    const gs_loader *loader = &parallel->plan->train;
    const int64_t count = network->averaged->size + 1;
    memset(network->batch_sums, 0, (size_t)count * sizeof *network->batch_sums);
    for (int64_t index = 0; loader->load(loader->self, step, index, network); index++)
        gs_network_add_batch_sums(network);
    gs_sum_i64(parallel->comm, network->batch_sums, count);
}

// Sums the loss and the gradient's bounds over all ranks, but the gradient only within this one.
static gs_batch_loss run_microbatches(gs_parallel_optimiser *parallel, const gs_loader *loader,
                                      int64_t step) {
    gs_network *network = parallel->network;
    struct gs_batch_totals *totals = memset(parallel->totals, 0, totals_bytes(network));
    if (network->microbatch.training)
        gs_gradient_clear(network);
    for (int64_t index = 0; loader->load && loader->load(loader->self, step, index, network);
         index++) {
        gs_exact_add(&totals->loss, gs_network_loss(network));
        totals->rows += network->microbatch.rows;
        if (network->microbatch.training)
            gs_network_backward(network);
    }
    gs_exact_carry(&totals->loss);
    for (int i = 0; network->microbatch.training && i < network->tensor_count; i++)
        totals->bounds[i] = network->tensors[i]->gradient.bound;
    gs_sum_i64(parallel->comm, (int64_t *)totals,
               (int64_t)(totals_bytes(network) / sizeof(int64_t)));
    for (int i = 0; i < network->tensor_count; i++)
        network->tensors[i]->gradient.bound = totals->bounds[i];
    return (gs_batch_loss){gs_exact_value(&totals->loss), totals->rows};
}

static void update_weights(gs_parallel_optimiser *parallel, int64_t step, int64_t rows) {
    gs_network *network = parallel->network;
    const gs_network_plan *plan = parallel->plan;
    const gs_slices *slices = &parallel->slices;
    const gs_span span = {slices->first, slices->end};
    gs_slices_sum(slices, network->gradient);
    if (plan->optimiser.clip > 0) {
        gs_gradient_squares(network, span, parallel->squares);
        gs_slices_combine(slices, parallel->squares, 2 * network->tensor_count);
    }
    const gs_update update = {.step = step,
                              .steps = plan->epochs * plan->epoch_steps,
                              .rows = rows,
                              .span = span,
                              .moments = {parallel->moments[0], parallel->moments[1]},
                              .squares = parallel->squares};
    gs_optimiser_update(&plan->optimiser, network, &update);
    gs_slices_gather(slices, network->weights);
}

gs_batch_loss gs_train_batch(gs_parallel_optimiser *parallel, int64_t step) {
    gs_network *network = parallel->network;
    network->microbatch.training = true;
    network->microbatch.stream = gs_stream(parallel->plan->seed, "network step", step);
    prepare(&parallel->plan->train, step);
    if (network->averaged)
        sum_batch_outputs(parallel, step);
    gs_batch_loss loss;
    bool fits;
    do {
        loss = run_microbatches(parallel, &parallel->plan->train, step);
        fits = gs_gradient_fits(network);
        if (fits && loss.rows)
            update_weights(parallel, step, loss.rows);
        if (!gs_gradient_rescale(network))
            loss.sum = NAN;
    } while (!fits && !isnan(loss.sum));
    network->microbatch.training = false;
    return loss;
}

gs_batch_loss gs_validation_loss(gs_parallel_optimiser *parallel) {
    prepare(&parallel->plan->validation, 0);
    return run_microbatches(parallel, &parallel->plan->validation, 0);
}

void gs_gather_moments(gs_parallel_optimiser *parallel) {
    for (int i = 0; i < 2; i++)
        gs_slices_gather(&parallel->slices, parallel->moments[i]);
}
