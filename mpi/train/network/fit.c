#include "mpi/train/network/fit.h"

#include "mpi/train/network/row_loader.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/nn/layers.h"
#include "src/nn/weights.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_BATCH = 64, MOST_BATCH = 1 << 16, EPOCH_STEPS = 128 };
enum { LEAST_MICROBATCH = 16, WANTED_MICROBATCHES = 8 };
enum { LEAST_STEPS = 600, MOST_ADDED_EPOCHS = 100, FULL_RATE_INPUTS = 128 };
static const double WARM_UP = 0.05, DECAY = 0.98;
// The running mean of the weights covers about 1 / MEAN_SPANS of the epochs.
static const double MEAN_SPANS = 6;

// The largest power of two that leaves an epoch enough steps.
static int64_t usual_batch(int64_t rows) {
    int64_t batch = LEAST_BATCH;
    while (batch < MOST_BATCH && rows / (2 * batch) >= EPOCH_STEPS)
        batch *= 2;
    return batch;
}

static gs_batching cut_batch(int64_t batch, int64_t most_rows, uint64_t seed) {
    const int64_t count =
        gs_ceil_div(batch, gs_clamp(batch / WANTED_MICROBATCHES, LEAST_MICROBATCH, most_rows));
    return (gs_batching){gs_ceil_div(batch, count), count, seed};
}

static gs_optimiser choose_optimiser(const gs_network_options *options,
                                     const gs_training_phase *phase) {
    const gs_network_defaults *usual = phase->usual;
    const double usual_rate = options->optimiser == GS_SGD ? usual->sgd_rate : usual->adam_rate;
    return (gs_optimiser){.kind = options->optimiser,
                          .rate = gs_real_or(phase->rate, usual_rate),
                          .momentum = options->momentum,
                          .weight_decay = gs_real_or(options->weight_decay, usual->weight_decay),
                          .clip = options->clip,
                          .warm_up = WARM_UP,
                          .decay = DECAY,
                          .full_rate_inputs = FULL_RATE_INPUTS};
}

gs_status gs_fit_rows(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *phase, gs_state *group) {
    GS_SCRATCH(scratch);
    const gs_network_options *options = &training->options.network;
    const uint64_t seed = gs_stream(training->seed, phase->title, 0);
    const int64_t rows = gs_total(job->comm, training->train.count);
    if (!rows)
        return GS_FAIL(&job->error, "%s has no rows to learn from", phase->title);
    const gs_batching batching = cut_batch(gs_int_or(options->batch, usual_batch(rows)),
                                           self->network->microbatch_rows, seed);
    if (batching.microbatches < job->comm->size)
        gs_say(job,
               "%s: a batch has %" PRId64 " micro-batches, so some of the %d ranks wait; "
               "raise --batch",
               phase->title, batching.microbatches, job->comm->size);
    const gs_row_loader train =
        gs_row_loader_create(scratch, job->comm, self, &training->train, batching);
    const gs_row_loader validation =
        gs_row_loader_create(scratch, job->comm, self, &training->validation,
                             (gs_batching){batching.microbatch_rows, INT64_MAX});
    const int64_t enough = gs_min(gs_ceil_div(LEAST_STEPS, train.epoch_steps), MOST_ADDED_EPOCHS);
    const int64_t epochs = gs_int_or(phase->epochs, gs_max(phase->usual->epochs, enough));
    const gs_network_plan plan = {.title = phase->title,
                                  .seed = seed,
                                  .optimiser = choose_optimiser(options, phase),
                                  .epochs = epochs,
                                  .epoch_steps = train.epoch_steps,
                                  .patience = gs_int_or(options->patience, gs_max(5, epochs / 2)),
                                  .train = train.loader,
                                  .validation = validation.loader,
                                  .averaging = fmax(0, 1 - MEAN_SPANS / (double)epochs)};
    gs_weights_initialise(self->network, seed);
    gs_weights_inherit(self->network, phase->inherited);
    return gs_train_network(job, self->network, &plan, group);
}

// The best constant prediction, from which the head starts.
static double prior(gs_comm *comm, const gs_training *training) {
    const gs_rows *rows = &training->train;
    gs_exact sum = {0};
    for (int64_t i = 0; i < rows->count; i++)
        gs_exact_add(&sum, gs_row_target(rows, i));
    gs_sum_exact(comm, &sum, 1);
    const double total = gs_exact_value(&sum), count = (double)gs_total(comm, rows->count);
    return training->task == GS_REGRESS ? total / count : log((total + 1) / (count - total + 1));
}

gs_status gs_fit_head(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *phase, gs_state *group) {
    gs_layer *head = self->network->last;
    head->tensors[1]->centre = (float)prior(job->comm, training);
    (training->task == GS_REGRESS ? gs_squared_error : gs_cross_entropy)(head, self->target, 1);
    return gs_fit_rows(job, training, self, phase, group);
}
