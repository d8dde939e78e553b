#include "mpi/train/network/trainer.h"

#include "mpi/job/loop.h"
#include "mpi/train/network/step.h"
#include "src/base/numeric.h"
#include "src/nn/weights.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// An epoch's loss has diverged when it is this many times that of the untrained network.
static const double DIVERGED = 100;

typedef struct {
    gs_parallel_optimiser parallel;
    gs_state *group;
    int64_t step;
    double first_loss;
    gs_batch_loss epoch_loss;
    // Without averaging the mean is the weights themselves, and without validation the best is the
    // mean.
    float *mean_weights, *best_weights;
    int64_t *exponents; // of the gradient's fixed point; current only on saving and resuming
} trainer;

// One array of the group "progress", and where it is kept while training.
typedef struct {
    const char *name;
    gs_type type;
    int64_t count;
    void *values;
} part;

enum { PARTS = 10 };

// The three arrays of weights may be the same memory, so the current weights are loaded last.
static void list_parts(trainer *self, part *parts) {
    const gs_network *network = self->parallel.network;
    const part all[PARTS] = {
        {"step", GS_I64, 1, &self->step},
        {"first_loss", GS_F64, 1, &self->first_loss},
        {"epoch_loss", GS_F64, 1, &self->epoch_loss.sum},
        {"epoch_rows", GS_I64, 1, &self->epoch_loss.rows},
        {"best_weights", GS_F32, network->parameters, self->best_weights},
        {"mean_weights", GS_F32, network->parameters, self->mean_weights},
        {"weights", GS_F32, network->parameters, network->weights},
        {"first_moments", GS_F32, network->parameters, self->parallel.moments[0]},
        {"second_moments", GS_F32, network->parameters, self->parallel.moments[1]},
        {"exponents", GS_I64, network->tensor_count, self->exponents},
    };
    memcpy(parts, all, sizeof all);
}

static void save_progress(gs_job *job, void *learner) {
    (void)job;
    trainer *self = learner;
    const gs_network *network = self->parallel.network;
    gs_gather_moments(&self->parallel);
    for (int i = 0; i < network->tensor_count; i++)
        self->exponents[i] = network->tensors[i]->gradient.exponent;
    part parts[PARTS];
    list_parts(self, parts);
    for (int i = 0; i < PARTS; i++)
        gs_state_put(gs_state_group(self->group, "progress"), parts[i].name, parts[i].type,
                     parts[i].count, 1, parts[i].values);
}

static gs_status load_progress(trainer *self, const gs_state *progress, gs_error *error) {
    const gs_network *network = self->parallel.network;
    const gs_network_plan *plan = self->parallel.plan;
    const gs_state *found;
    part parts[PARTS];
    list_parts(self, parts);
    for (int i = 0; i < PARTS; i++) {
        GS_TRY(
            gs_state_get(progress, parts[i].name, parts[i].type, parts[i].count, 1, &found, error));
        memcpy(parts[i].values, found->data, (size_t)parts[i].count * gs_type_size(parts[i].type));
    }
    for (int i = 0; i < network->tensor_count; i++)
        network->tensors[i]->gradient.exponent =
            (int)gs_clamp(self->exponents[i], GS_LEAST_EXPONENT, GS_MOST_EXPONENT);
    const int64_t steps = plan->epochs * plan->epoch_steps;
    GS_TRY(gs_state_get_int(progress, "step", 0, steps, &self->step, error));
    GS_TRY(
        gs_state_get_int(progress, "epoch_rows", 0, INT64_MAX / 2, &self->epoch_loss.rows, error));
    return gs_state_get(self->group, "curve", GS_F64, self->step / plan->epoch_steps, 2, &found,
                        error);
}

// The first epoch with the least validation loss; without validation, the last.
static int64_t best_epoch(const gs_state *curve) {
    const double(*losses)[2] = curve->data;
    int64_t best = 0;
    for (int64_t epoch = 1; epoch < curve->rows; epoch++)
        if (!(losses[epoch][1] >= losses[best][1]))
            best = epoch;
    return best;
}

static gs_status refuse_divergence(gs_job *job, const gs_network_plan *plan, int64_t step) {
    return GS_FAIL(&job->error,
                   "%s diverged in epoch %" PRId64 ": its loss grew without bound; "
                   "lower the learning rate from %g, or scale the inputs",
                   plan->title, step / plan->epoch_steps + 1, plan->optimiser.rate);
}

static void copy_weights(const gs_network *network, float *to, const float *from) {
    if (to != from)
        memcpy(to, from, (size_t)network->parameters * sizeof *to);
}

GS_VECTORISED static void swap(float *restrict a, float *restrict b, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const float value = a[i];
        a[i] = b[i];
        b[i] = value;
    }
}

GS_VECTORISED static void move_mean(float *restrict mean, const float *weights, int64_t count,
                                    float carried) {
    for (int64_t i = 0; i < count; i++)
        mean[i] = weights[i] + carried * (mean[i] - weights[i]);
}

static gs_batch_loss average_and_validate(trainer *self) {
    const gs_network *network = self->parallel.network;
    const gs_network_plan *plan = self->parallel.plan;
    if (self->mean_weights == network->weights)
        return gs_validation_loss(&self->parallel);
    move_mean(self->mean_weights, network->weights, network->parameters,
              self->step > plan->epoch_steps ? (float)plan->averaging : 0);
    swap(self->mean_weights, network->weights, network->parameters);
    const gs_batch_loss loss = gs_validation_loss(&self->parallel);
    swap(self->mean_weights, network->weights, network->parameters);
    return loss;
}

static gs_status end_epoch(gs_job *job, trainer *self, gs_pace *pace) {
    const gs_network *network = self->parallel.network;
    const gs_batch_loss validation = average_and_validate(self);
    const double losses[2] = {self->epoch_loss.sum / (double)gs_max(1, self->epoch_loss.rows),
                              validation.rows ? validation.sum / (double)validation.rows : NAN};
    if (isnan(validation.sum) || losses[0] > DIVERGED * fmax(1, self->first_loss))
        return refuse_divergence(job, self->parallel.plan, self->step - 1);
    self->epoch_loss = (gs_batch_loss){0};
    const gs_state *curve = gs_state_append(self->group, "curve", GS_F64, 1, 2, losses);
    const int64_t epochs_since_best = curve->rows - 1 - best_epoch(curve);
    if (!epochs_since_best)
        copy_weights(network, self->best_weights, self->mean_weights);
    else if (epochs_since_best >= self->parallel.plan->patience)
        pace->total = pace->done;
    snprintf(pace->note, sizeof pace->note, "epoch %" PRId64 ", %s loss %.4g", curve->rows,
             validation.rows ? "validation" : "training", losses[validation.rows > 0]);
    return GS_OK;
}

static gs_status take_step(gs_job *job, void *learner, gs_pace *pace) {
    trainer *self = learner;
    const gs_batch_loss loss = gs_train_batch(&self->parallel, self->step);
    if (isnan(loss.sum))
        return refuse_divergence(job, self->parallel.plan, self->step);
    if (!self->step)
        self->first_loss = loss.sum / (double)gs_max(1, loss.rows);
    self->epoch_loss.sum += loss.sum;
    self->epoch_loss.rows += loss.rows;
    pace->done = ++self->step;
    return self->step % self->parallel.plan->epoch_steps ? GS_OK : end_epoch(job, self, pace);
}

static gs_status run(gs_job *job, gs_network *network, const gs_network_plan *plan,
                     gs_state *group) {
    GS_SCRATCH(scratch);
    trainer self = {.parallel = gs_parallel_optimiser_create(scratch, job->comm, network, plan),
                    .group = group,
                    .exponents = GS_NEW(scratch, int64_t, network->tensor_count)};
    self.mean_weights =
        plan->averaging > 0 ? GS_NEW(scratch, float, network->parameters) : network->weights;
    self.best_weights =
        plan->validation.load ? GS_NEW(scratch, float, network->parameters) : self.mean_weights;
    const gs_state *progress = gs_state_find(group, "progress");
    if (progress)
        GS_TRY(gs_error_within(&job->error, load_progress(&self, progress, &job->error),
                               "the checkpoint"));
    else
        gs_state_put(group, "curve", GS_F64, 0, 2, NULL);
    gs_pace pace = {self.step, plan->epochs * plan->epoch_steps};
    GS_TRY(gs_run_learner(job, &(gs_learner){plan->title, &self, take_step, save_progress}, &pace));
    copy_weights(network, network->weights, self.best_weights);
    gs_state_remove(group, "progress");
    gs_weights_save(network, gs_state_group(group, "weights"));
    return GS_OK;
}

gs_status gs_train_network(gs_job *job, gs_network *network, const gs_network_plan *plan,
                           gs_state *group) {
    if (!gs_state_find(group, "weights"))
        GS_TRY(run(job, network, plan, group));
    const gs_status status = gs_weights_load(network, gs_state_find(group, "weights"), &job->error);
    return gs_error_within(&job->error, status, plan->title);
}
