#include "mpi/train/scale.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/simd.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLED_ROWS = 4096, MOST_SAMPLED_VALUES = 1 << 22, SAMPLED_STEPS = 16, PARTIAL_SUMS = 16 };
// The knee is this share of the median non-zero magnitude, so it does not depend on the unit. Below
// the knee the logarithm is nearly linear.
static const float KNEE_SHARE = 0.05f;

// Gathers a keyed sample of all ranks' rows, as [rows][width]. A sampled row holds every named
// feature, or `width` randomly chosen steps of a series.
static float *gather_sample(gs_job *job, gs_pool *pool, const gs_training *training,
                            const gs_scaler *scaler, int64_t width, int64_t *sampled) {
    const gs_rows *rows = &training->train;
    const double share = (double)gs_min(SAMPLED_ROWS, MOST_SAMPLED_VALUES / width) /
                         (double)gs_max(1, gs_total(job->comm, rows->count));
    const uint64_t stream = gs_stream(training->seed, "scaler sample", 0);
    float *own = NULL;
    int64_t count = 0, capacity = 0;
    for (int64_t i = 0; i < rows->count; i++) {
        const uint64_t draw = gs_draw(stream, gs_row_key(rows, i));
        if (gs_uniform(draw) >= share)
            continue;
        own = gs_reserve(pool, own, &capacity, count + 1, width * sizeof *own);
        for (int64_t k = 0; k < width; k++)
            own[count * width + k] =
                gs_row(rows, i)[scaler->sets > 1 ? k : gs_below(gs_draw(draw, k), scaler->steps)];
        count++;
    }
    return gs_gather_all(pool, job->comm, own, count, width * sizeof *own, sampled);
}

// Fits the quantile transform's knots or, if `knots` is null, the logarithm's knees.
static void fit_transform(gs_job *job, const gs_training *training, const gs_scaler *scaler,
                          gs_scale *scales, float *knots) {
    GS_SCRATCH(scratch);
    const int64_t width = scaler->sets > 1 ? scaler->sets : SAMPLED_STEPS;
    int64_t rows;
    const float *sample = gather_sample(job, scratch, training, scaler, width, &rows);
    float *sorted = GS_NEW(scratch, float, rows *width / scaler->sets);
    for (int64_t set = 0; set < scaler->sets; set++) {
        int64_t count = 0;
        for (int64_t i = set; i < rows * width; i += scaler->sets)
            if (isfinite(sample[i]) && (knots || sample[i] != 0))
                sorted[count++] = knots ? sample[i] + 0.0f : fabsf(sample[i]); // no negative zero
        qsort(sorted, (size_t)count, sizeof *sorted, gs_rising_f32);
        if (count && !knots)
            scales[set].knee = fmaxf(KNEE_SHARE * sorted[count / 2], FLT_MIN);
        for (int64_t k = 0; count && knots && k < GS_SCALER_KNOTS; k++)
            knots[set * GS_SCALER_KNOTS + k] = sorted[k * (count - 1) / (GS_SCALER_KNOTS - 1)];
    }
}

// Each member is an array over the scaler's sets.
typedef struct {
    int64_t *count;
    gs_exact *sum, *squares;
    double *least, *most;
} moments;

// One accumulator for each SIMD lane.
typedef struct {
    double sum[PARTIAL_SUMS], squares[PARTIAL_SUMS];
    float least[PARTIAL_SUMS], most[PARTIAL_SUMS];
    int32_t count[PARTIAL_SUMS];
} partial_moments;

GS_INLINE void add_to_partials(partial_moments *part, const float *x, int64_t count) {
    for (int64_t k = 0; k < count; k++) {
        const float value = x[k], known = isnan(value) ? 0 : value;
        part->count[k] += !isnan(value);
        part->sum[k] += known;
        part->squares[k] += (double)known * known;
        part->least[k] = value < part->least[k] ? value : part->least[k];
        part->most[k] = value > part->most[k] ? value : part->most[k];
    }
}

// Adds one row's values of a set. They are summed in doubles in a fixed order, and the rows' sums
// are then added exactly, so the total does not depend on which rank has which row.
GS_VECTORISED static void add_run(moments *all, int64_t set, const float *x, int64_t count) {
    const int64_t used = gs_min(count, PARTIAL_SUMS), whole = count - count % PARTIAL_SUMS;
    partial_moments part = {0};
    for (int k = 0; k < PARTIAL_SUMS; k++)
        part.least[k] = INFINITY, part.most[k] = -INFINITY;
    for (int64_t i = 0; i < whole; i += PARTIAL_SUMS)
        add_to_partials(&part, x + i, PARTIAL_SUMS);
    add_to_partials(&part, x + whole, count - whole);
    double sum = 0, squares = 0;
    for (int64_t k = 0; k < used; k++) {
        sum += part.sum[k];
        squares += part.squares[k];
        all->count[set] += part.count[k];
        all->least[set] = part.least[k] < all->least[set] ? part.least[k] : all->least[set];
        all->most[set] = part.most[k] > all->most[set] ? part.most[k] : all->most[set];
    }
    gs_exact_add(&all->sum[set], sum);
    gs_exact_add(&all->squares[set], squares);
}

static moments measure(gs_job *job, gs_pool *pool, const gs_rows *rows, const gs_scaler *scaler) {
    const int64_t sets = scaler->sets, run = scaler->steps / sets;
    moments all = {.count = GS_NEW(pool, int64_t, sets),
                   .sum = GS_NEW(pool, gs_exact, sets),
                   .squares = GS_NEW(pool, gs_exact, sets),
                   .least = GS_NEW(pool, double, sets),
                   .most = GS_NEW(pool, double, sets)};
    for (int64_t set = 0; set < sets; set++)
        all.least[set] = INFINITY, all.most[set] = -INFINITY;
    float *transformed = GS_NEW(pool, float, scaler->steps);
    for (int64_t i = 0; i < rows->count; i++) {
        gs_scale_row(scaler, gs_row(rows, i), transformed);
        for (int64_t set = 0; set < sets; set++)
            add_run(&all, set, transformed + set * run, run);
    }
    gs_sum_i64(job->comm, all.count, sets);
    gs_sum_exact(job->comm, all.sum, sets);
    gs_sum_exact(job->comm, all.squares, sets);
    gs_min_f64(job->comm, all.least, sets);
    gs_max_f64(job->comm, all.most, sets);
    return all;
}

static void fit_shift_and_factor(gs_scaling kind, const moments *all, int64_t set,
                                 gs_scale *scale) {
    const double count = (double)all->count[set], range = all->most[set] - all->least[set];
    const double mean = gs_exact_value(&all->sum[set]) / count;
    double spread = 1;
    if (kind == GS_SCALE_STANDARD || kind == GS_SCALE_LOG) {
        scale->shift = (float)mean;
        spread = sqrt(gs_exact_value(&all->squares[set]) / count - mean * mean);
    } else if (kind == GS_SCALE_MINMAX || kind == GS_SCALE_LOG_MINMAX) {
        scale->shift = (float)all->least[set] + 0.0f; // no negative zero
        spread = range;
    }
    scale->factor = range > 0 && spread > FLT_MIN ? (float)(1 / spread) : 1;
    scale->mean = ((float)mean - scale->shift) * scale->factor;
}

gs_scaler gs_scaler_fit(gs_job *job, gs_pool *pool, const gs_training *training, gs_scaling usual,
                        gs_state *model) {
    GS_SCRATCH(scratch);
    const gs_columns *columns = training->train.table->columns;
    const gs_scaling kind = (gs_scaling)gs_int_or(training->options.network.scaling, usual);
    const int64_t sets = columns->kind == GS_NAMED_COLUMNS ? columns->steps : 1;
    gs_scale *scales = GS_NEW(pool, gs_scale, sets);
    float *knots = kind == GS_SCALE_QUANTILE ? GS_NEW(pool, float, GS_SCALER_KNOTS *sets) : NULL;
    const gs_scaler scaler = {
        .kind = kind, .steps = columns->steps, .sets = sets, .scales = scales, .knots = knots};
    for (int64_t set = 0; set < sets; set++)
        scales[set] = (gs_scale){.knee = 1, .factor = 1};
    if (knots || kind == GS_SCALE_LOG || kind == GS_SCALE_LOG_MINMAX)
        fit_transform(job, training, &scaler, scales, knots);
    const moments transformed = measure(job, scratch, &training->train, &scaler);
    for (int64_t set = 0; set < sets; set++)
        if (transformed.count[set])
            fit_shift_and_factor(kind, &transformed, set, &scales[set]);
    gs_scaler_save(&scaler, gs_state_group(model, "scaler"));
    return scaler;
}

static gs_status fit_stage(gs_job *job, const gs_training *training, gs_state *model) {
    GS_SCRATCH(scratch);
    gs_scaler_fit(job, scratch, training, GS_SCALE_STANDARD, model);
    return GS_OK;
}

static void apply_stage(void *self, const gs_rows *rows, float *out) {
    const gs_scaler *scaler = self;
    for (int64_t i = 0; i < rows->count; i++)
        gs_scale_row(scaler, gs_row(rows, i), out + i * scaler->steps);
}

static gs_status open_stage(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                            gs_mapper *mapper, gs_error *error) {
    gs_scaler *scaler = GS_NEW(pool, gs_scaler, 1);
    *mapper = (gs_mapper){*inputs, scaler, apply_stage};
    return gs_scaler_open(gs_state_find(model, "scaler"), inputs, scaler, error);
}

const gs_stage gs_scale_stage = {
    .name = "scale",
    .fit = fit_stage,
    .open = open_stage,
};
