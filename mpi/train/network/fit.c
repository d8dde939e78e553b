#include "mpi/train/network/fit.h"

#include "mpi/train/network/row_lanes.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/nn/layers.h"
#include "src/nn/weights.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_BATCH = 64, MOST_BATCH = 1 << 16, EPOCH_STEPS = 128 };
enum { LEAST_LANE_ROWS = 16, WANTED_LANES = 8 };
enum { LEAST_STEPS = 600, MOST_ADDED_EPOCHS = 100, FULL_RATE_INPUTS = 128 };
static const double WARM_UP = 0.05, DECAY = 0.98;
// The running mean of the weights reaches back over one of this many parts of a run.
static const double MEAN_SPANS = 6;

// The largest power of two that leaves an epoch enough steps.
static int64_t usual_batch(int64_t rows) {
    int64_t batch = LEAST_BATCH;
    while (batch < MOST_BATCH && rows / (2 * batch) >= EPOCH_STEPS)
        batch *= 2;
    return batch;
}

static gs_batching cut_batch(int64_t batch, int64_t most_lane_rows, uint64_t seed) {
    const int64_t lanes =
        gs_ceil_div(batch, gs_clamp(batch / WANTED_LANES, LEAST_LANE_ROWS, most_lane_rows));
    return (gs_batching){gs_ceil_div(batch, lanes), lanes, seed};
}

static gs_optimiser choose_optimiser(const gs_network_options *options,
                                     const gs_training_phase *spell) {
    const gs_recipe *usual = spell->usual;
    const double usual_rate = options->optimiser == GS_SGD ? usual->sgd_rate : usual->adam_rate;
    return (gs_optimiser){options->optimiser,
                          gs_real_or(spell->rate, usual_rate),
                          options->momentum,
                          gs_real_or(options->weight_decay, usual->weight_decay),
                          options->clip,
                          WARM_UP,
                          DECAY,
                          FULL_RATE_INPUTS};
}

gs_status gs_fit_rows(gs_job *job, const gs_training *training, gs_row_network *self,
                      const gs_training_phase *spell, gs_state *group) {
    GS_SCRATCH(scratch);
    const gs_network_options *options = &training->options.network;
    const uint64_t seed = gs_stream(training->seed, spell->title, 0);
    const int64_t rows = gs_total(job->comm, training->train.count);
    if (!rows)
        return GS_FAIL(&job->error, "%s has no rows to learn from", spell->title);
    const gs_batching batching =
        cut_batch(gs_int_or(options->batch, usual_batch(rows)), self->network->lane_rows, seed);
    if (batching.batch_lanes < job->comm->size)
        gs_say(job,
               "%s: a batch has %" PRId64 " lanes, so some of the %d ranks wait; raise --batch",
               spell->title, batching.batch_lanes, job->comm->size);
    const gs_row_lanes train =
        gs_row_lanes_create(scratch, job->comm, self, &training->train, batching);
    const gs_row_lanes validation =
        gs_row_lanes_create(scratch, job->comm, self, &training->validation,
                            (gs_batching){batching.lane_rows, INT64_MAX});
    const int64_t enough = gs_min(gs_ceil_div(LEAST_STEPS, train.epoch_steps), MOST_ADDED_EPOCHS);
    const int64_t epochs = gs_int_or(spell->epochs, gs_max(spell->usual->epochs, enough));
    const gs_network_plan plan = {spell->title,
                                  seed,
                                  choose_optimiser(options, spell),
                                  epochs,
                                  train.epoch_steps,
                                  gs_int_or(options->patience, gs_max(5, epochs / 2)),
                                  train.lanes,
                                  validation.lanes,
                                  fmax(0, 1 - MEAN_SPANS / (double)epochs)};
    gs_weights_initialise(self->network, seed);
    gs_weights_inherit(self->network, spell->inherited);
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
                      const gs_training_phase *spell, gs_state *group) {
    gs_layer *head = self->network->last;
    head->tensors[1]->centre = (float)prior(job->comm, training);
    (training->task == GS_REGRESS ? gs_squared_error : gs_cross_entropy)(head, self->target, 1);
    return gs_fit_rows(job, training, self, spell, group);
}
