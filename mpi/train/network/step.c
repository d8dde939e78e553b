#include "mpi/train/network/step.h"

#include "src/base/random.h"

#include <math.h>
#include <string.h>

// What the ranks add up before they trust the gradient. All its members are int64_t.
struct gs_tally {
    gs_exact loss;
    int64_t rows;
    int64_t bounds[]; // of the tensors' sums
};

static size_t tally_bytes(const gs_network *network) {
    return sizeof(struct gs_tally) + (size_t)network->tensor_count * sizeof(int64_t);
}

gs_stepper gs_stepper_create(gs_pool *pool, gs_comm *comm, gs_network *network,
                             const gs_network_plan *plan) {
    const int64_t first = network->tensors[network->frozen_tensors]->offset;
    const int64_t end = network->parameters;
    return (gs_stepper){comm,
                        network,
                        plan,
                        gs_slices_plan(pool, comm, first, end),
                        .moments = {GS_NEW(pool, float, end), GS_NEW(pool, float, end)},
                        .tally = gs_alloc(pool, 1, tally_bytes(network)),
                        .squares = GS_NEW(pool, int64_t, 2 * network->tensor_count)};
}

static void prepare(const gs_lanes *lanes, int64_t step) {
    if (lanes->prepare)
        lanes->prepare(lanes->self, step);
}

static void survey_batch(gs_stepper *stepper, int64_t step) {
    gs_network *network = stepper->network;
    const gs_lanes *lanes = &stepper->plan->train;
    const int64_t count = network->surveyed->size + 1;
    memset(network->survey, 0, (size_t)count * sizeof *network->survey);
    for (int64_t index = 0; lanes->load(lanes->self, step, index, network); index++)
        gs_network_survey(network);
    gs_sum_i64(stepper->comm, network->survey, count);
}

// Sums the loss and the gradient's bounds over all ranks, but the gradient only within this one.
static gs_batch_loss run_lanes(gs_stepper *stepper, const gs_lanes *lanes, int64_t step) {
    gs_network *network = stepper->network;
    struct gs_tally *tally = memset(stepper->tally, 0, tally_bytes(network));
    if (network->lane.training)
        gs_gradient_clear(network);
    for (int64_t index = 0; lanes->load && lanes->load(lanes->self, step, index, network);
         index++) {
        gs_exact_add(&tally->loss, gs_network_loss(network));
        tally->rows += network->lane.rows;
        if (network->lane.training)
            gs_network_backward(network);
    }
    gs_exact_carry(&tally->loss);
    for (int i = 0; network->lane.training && i < network->tensor_count; i++)
        tally->bounds[i] = network->tensors[i]->gradient.bound;
    gs_sum_i64(stepper->comm, (int64_t *)tally, (int64_t)(tally_bytes(network) / sizeof(int64_t)));
    for (int i = 0; i < network->tensor_count; i++)
        network->tensors[i]->gradient.bound = tally->bounds[i];
    return (gs_batch_loss){gs_exact_value(&tally->loss), tally->rows};
}

static void update_weights(gs_stepper *stepper, int64_t step, int64_t rows) {
    gs_network *network = stepper->network;
    const gs_network_plan *plan = stepper->plan;
    const gs_slices *slices = &stepper->slices;
    const gs_span span = {slices->first, slices->end};
    gs_slices_sum(slices, network->gradient);
    if (plan->optimiser.clip > 0) {
        gs_gradient_squares(network, span, stepper->squares);
        gs_slices_combine(slices, stepper->squares, 2 * network->tensor_count);
    }
    const gs_update update = {step, plan->epochs * plan->epoch_steps,           rows,
                              span, {stepper->moments[0], stepper->moments[1]}, stepper->squares};
    gs_optimiser_update(&plan->optimiser, network, &update);
    gs_slices_spread(slices, network->weights);
}

gs_batch_loss gs_stepper_train(gs_stepper *stepper, int64_t step) {
    gs_network *network = stepper->network;
    network->lane.training = true;
    network->lane.stream = gs_stream(stepper->plan->seed, "network step", step);
    prepare(&stepper->plan->train, step);
    if (network->surveyed)
        survey_batch(stepper, step);
    gs_batch_loss loss;
    bool fits;
    do {
        loss = run_lanes(stepper, &stepper->plan->train, step);
        fits = gs_gradient_fits(network);
        if (fits && loss.rows)
            update_weights(stepper, step, loss.rows);
        if (!gs_gradient_rescale(network))
            loss.sum = NAN;
    } while (!fits && !isnan(loss.sum));
    network->lane.training = false;
    return loss;
}

gs_batch_loss gs_stepper_validate(gs_stepper *stepper) {
    prepare(&stepper->plan->validation, 0);
    return run_lanes(stepper, &stepper->plan->validation, 0);
}

void gs_stepper_gather_moments(gs_stepper *stepper) {
    for (int i = 0; i < 2; i++)
        gs_slices_spread(&stepper->slices, stepper->moments[i]);
}
