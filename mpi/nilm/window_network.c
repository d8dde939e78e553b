// Trains and runs the methods that are networks.
#include "mpi/nilm/method.h"
#include "mpi/train/network/trainer.h"
#include "src/nn/layers.h"
#include "src/nn/weights.h"

#include <inttypes.h>
#include <math.h>

enum {
    LEAST_MICROBATCH = 16,
    LARGEST_MICROBATCH = 64,
    WANTED_MICROBATCHES = 4,
    LARGEST_WIDE_MICROBATCH = 128
};
// During a run the loss is recorded CHECKS times, each with a validation on the same windows.
enum { CHECKS = 10, VALIDATION_WINDOWS = 1024 };

// Step s has the windows from s * batch on. They are cut into micro-batches, and each rank takes an
// equal run of those.
typedef struct {
    const gs_nilm_training *training;
    const gs_nilm_network *net;
    const gs_comm *comm;
    const gs_draws *draws;
    int64_t batch, windows;
    gs_pool *pool, *of_step;
    int64_t count; // of this rank's windows in the step
    gs_windows_drawn drawn;
} window_loader;

static void prepare_step(void *loader, int64_t step) {
    window_loader *self = loader;
    const int64_t microbatch_rows = self->net->network->microbatch_rows, ranks = self->comm->size;
    const int64_t rows = gs_clamp(self->windows - step * self->batch, 0, self->batch);
    const int64_t microbatches = gs_ceil_div(rows, microbatch_rows);
    const int64_t first = gs_even_start(microbatches, ranks, self->comm->rank) * microbatch_rows;
    const int64_t end = gs_even_start(microbatches, ranks, self->comm->rank + 1) * microbatch_rows;
    self->count = gs_max(0, gs_min(end, rows) - first);
    gs_pool_destroy(self->of_step);
    self->of_step = gs_pool_create(self->pool);
    self->drawn =
        gs_draw_windows(self->of_step, self->draws, step * self->batch + first, self->count);
}

static void load_truth(const gs_nilm_head *head, const gs_target *target, const float *watts,
                       int64_t row) {
    const int64_t outputs = head->power->size;
    for (int64_t i = 0; i < outputs; i++) {
        head->true_power->output[row * outputs + i] = watts[i] / target->unit_watts;
        if (head->true_gate)
            head->true_gate->output[row * outputs + i] =
                isnan(watts[i]) ? NAN : (float)(watts[i] > target->gate_watts);
    }
}

static bool load_microbatch(void *loader, int64_t step, int64_t index, gs_network *network) {
    (void)step;
    const window_loader *self = loader;
    const gs_nilm_network *net = self->net;
    const gs_coding *coding = self->training->coding;
    const int64_t first = index * network->microbatch_rows;
    const int64_t middle = gs_first_output(coding, net->heads->power->size);
    network->microbatch.rows = gs_clamp(self->count - first, 0, network->microbatch_rows);
    for (int64_t row = 0; row < network->microbatch.rows; row++) {
        gs_encode_window(coding, gs_drawn_signal(&self->drawn, first + row, GS_MAINS),
                         net->mains->shape.channels, net->mains->output + row * net->mains->size);
        for (int a = 0; a < net->appliances; a++)
            load_truth(&net->heads[a], &coding->targets[a],
                       gs_drawn_signal(&self->drawn, first + row, GS_APPLIANCE + a) + middle, row);
    }
    return network->microbatch.rows > 0;
}

static gs_nilm_network create(gs_pool *pool, const gs_nilm_training *training,
                              int64_t microbatch_rows) {
    return gs_nilm_network_create(pool, training->method->architecture, &training->options->nilm,
                                  training->coding, microbatch_rows);
}

static int64_t choose_microbatch_rows(const gs_nilm_method *method, int64_t batch) {
    if (method->wide)
        return gs_clamp(batch / 2, LEAST_MICROBATCH, LARGEST_WIDE_MICROBATCH);
    return gs_clamp(batch / WANTED_MICROBATCHES, LEAST_MICROBATCH, LARGEST_MICROBATCH);
}

gs_status gs_fit_window_network(gs_job *job, const gs_nilm_training *training, gs_state *learned) {
    GS_SCRATCH(scratch);
    const gs_nilm_options *options = &training->options->nilm;
    const uint64_t seed = training->options->common.seed;
    const int64_t microbatch_rows = choose_microbatch_rows(training->method, options->batch);
    const int64_t microbatches = gs_ceil_div(options->batch, microbatch_rows);
    if (job->comm->size > microbatches)
        gs_say(job,
               "a batch of %" PRId64 " keeps only %" PRId64
               " ranks busy; raise --batch to use more",
               options->batch, microbatches);
    const gs_nilm_network net = create(scratch, training, microbatch_rows);
    gs_weights_initialise(net.network, seed);
    window_loader train = {.training = training,
                           .net = &net,
                           .comm = job->comm,
                           .draws = training->train,
                           .batch = options->batch,
                           .windows = options->windows,
                           .pool = scratch};
    window_loader validation = train;
    validation.draws = training->validation;
    validation.batch = validation.windows = VALIDATION_WINDOWS;
    const int64_t steps = gs_ceil_div(options->windows, options->batch);
    const int64_t epoch_steps = gs_ceil_div(steps, CHECKS);
    const gs_network_plan plan = {
        .title = training->method->name,
        .seed = seed,
        .optimiser = {.kind = GS_ADAM,
                      .rate = options->rate,
                      .momentum = 0.9,
                      .clip = 1,
                      .warm_up = 0.05,
                      .decay = 1},
        .epochs = gs_ceil_div(steps, epoch_steps),
        .epoch_steps = epoch_steps,
        .patience = CHECKS,
        .train = {&train, load_microbatch, prepare_step},
        .validation = validation.draws ? (gs_loader){&validation, load_microbatch, prepare_step}
                                       : (gs_loader){0}};
    return gs_train_network(job, net.network, &plan, learned);
}

static gs_window_outputs predict(void *self, int64_t windows) {
    const gs_nilm_network *net = self;
    net->network->microbatch.rows = windows;
    gs_network_forward(net->network, net->last);
    gs_window_outputs outputs = {.attention =
                                     net->attention ? gs_attention_weights(net->attention) : NULL};
    for (int a = 0; a < net->appliances; a++) {
        outputs.power[a] = net->heads[a].power->output;
        outputs.logits[a] = net->heads[a].logits ? net->heads[a].logits->output : NULL;
    }
    return outputs;
}

gs_status gs_open_window_network(gs_pool *pool, const gs_nilm_training *training,
                                 const gs_state *learned, gs_estimator *estimator,
                                 gs_error *error) {
    gs_nilm_network *net = GS_NEW(pool, gs_nilm_network, 1);
    *net = create(pool, training, GS_WINDOWS_AT_ONCE);
    *estimator = (gs_estimator){.channels = net->mains->shape.channels,
                                .outputs = net->heads->power->size,
                                .inputs = net->mains->output,
                                .self = net,
                                .predict = predict};
    return gs_weights_load(net->network, gs_state_find(learned, "weights"), error);
}
