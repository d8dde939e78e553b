// Trains and runs the methods that regress a window's midpoint from a table of windows.
#include "mpi/comm/exchange.h"
#include "mpi/nilm/method.h"
#include "src/base/random.h"

#include <string.h>

enum { WINDOWS_PER_ROUND = 2048, TRAINING_TO_VALIDATION_RATIO = 8 };

typedef struct {
    gs_table table;
    gs_columns columns;
    float *values, *targets;
    uint64_t *keys;
} window_table;

// It starts without rows.
static window_table *create_table(gs_pool *pool, const gs_coding *coding, int64_t capacity) {
    window_table *self = GS_NEW(pool, window_table, 1);
    self->columns = (gs_columns){GS_STEP_SECONDS, coding->window, .step_seconds = 1};
    self->values = gs_alloc(pool, capacity * coding->window, sizeof(float));
    self->targets = GS_NEW(pool, float, capacity);
    self->keys = GS_NEW(pool, uint64_t, capacity);
    self->table = (gs_table){.width = coding->window,
                             .values = self->values,
                             .columns = &self->columns,
                             .key = self->keys,
                             .group = self->keys,
                             .target = self->targets};
    return self;
}

// Adds this rank's even run of `total` windows.
static void add_windows(window_table *self, gs_comm *comm, const gs_coding *coding,
                        const gs_draws *draws, int64_t total) {
    const int64_t first = gs_even_start(total, comm->size, comm->rank), length = coding->window;
    const int64_t own = gs_even_start(total, comm->size, comm->rank + 1) - first;
    for (int64_t done = 0; done < gs_ceil_div(total, comm->size); done += WINDOWS_PER_ROUND) {
        GS_SCRATCH(scratch);
        const int64_t count = gs_clamp(own - done, 0, WINDOWS_PER_ROUND);
        const gs_windows_drawn drawn = gs_draw_windows(scratch, draws, first + done, count);
        for (int64_t i = 0; i < count; i++) {
            const int64_t row = self->table.count++;
            gs_encode_window(coding, gs_drawn_signal(&drawn, i, GS_MAINS), 1,
                             self->values + row * length);
            self->targets[row] =
                gs_drawn_signal(&drawn, i, GS_APPLIANCE)[length / 2] / coding->targets->unit_watts;
            self->keys[row] = gs_draw(0, first + done + i);
        }
    }
}

void gs_gather_rows(gs_comm *comm, const gs_rows *rows, gs_state *model, const char *name) {
    GS_SCRATCH(scratch);
    const int64_t width = rows->table->width;
    const size_t size = (size_t)width * sizeof(float);
    float *own = gs_alloc(scratch, rows->count, size);
    for (int64_t i = 0; i < rows->count; i++)
        memcpy(own + i * width, gs_row(rows, i), size);
    int64_t total;
    const float *all = gs_gather_all(scratch, comm, own, rows->count, size, &total);
    gs_state_put(model, name, GS_F32, total, width, all);
}

gs_status gs_fit_window_stage(gs_job *job, const gs_nilm_training *training, gs_state *learned) {
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    const int64_t windows = training->options->nilm.windows;
    const int64_t checked =
        training->validation ? gs_ceil_div(windows, TRAINING_TO_VALIDATION_RATIO) : 0;
    window_table *self =
        create_table(scratch, training->coding,
                     gs_ceil_div(windows, comm->size) + gs_ceil_div(checked, comm->size));
    add_windows(self, comm, training->coding, training->train, windows);
    const int64_t trained = self->table.count;
    add_windows(self, comm, training->coding, training->validation, checked);
    const gs_rows all = gs_all_rows(scratch, &self->table);
    const gs_training rows = {.options = gs_stage_options_of(training->options),
                              .seed = training->options->common.seed,
                              .task = GS_REGRESS,
                              .train = gs_rows_slice(&all, 0, trained),
                              .validation = gs_rows_slice(&all, trained, all.count - trained),
                              .unlabelled = gs_rows_slice(&all, 0, 0)};
    return training->method->stage->fit(job, &rows, learned);
}

typedef struct {
    gs_mapper mapper;
    gs_rows rows;
    float power[GS_WINDOWS_AT_ONCE];
} regressor;

static gs_window_outputs predict(void *regressing, int64_t windows) {
    regressor *self = regressing;
    self->rows.count = windows;
    self->mapper.apply(self->mapper.self, &self->rows, self->power);
    return (gs_window_outputs){{self->power}};
}

gs_status gs_open_window_stage(gs_pool *pool, const gs_nilm_training *training,
                               const gs_state *learned, gs_estimator *estimator, gs_error *error) {
    window_table *windows = create_table(pool, training->coding, GS_WINDOWS_AT_ONCE);
    windows->table.count = GS_WINDOWS_AT_ONCE;
    regressor *self = GS_NEW(pool, regressor, 1);
    self->rows = gs_all_rows(pool, &windows->table);
    *estimator = (gs_estimator){
        .channels = 1, .outputs = 1, .inputs = windows->values, .self = self, .predict = predict};
    return training->method->stage->open(pool, learned, &windows->columns, &self->mapper, error);
}
