// A meter's peers are an additive model of log use: a common level, an effect for each category,
// and a slope on the logarithm of each number. Each column in turn is fitted to what the others
// leave over. No label takes part.
#include "mpi/prepare/customer_columns.h"

#include "mpi/grid/customers.h"
#include "mpi/grid/meter_tables.h"
#include "src/base/numeric.h"
#include "src/features/arrays.h"
#include "src/features/extractor.h"

#include <string.h>

// A category's effect is shrunk towards 0, as if it had so many more meters of the common level.
static const float SHRINKAGE = 10;
enum { FITTING_ROUNDS = 3 };
static const char GROUP[] = "customers";

typedef struct {
    gs_pool *pool;
    gs_customers customers;
    const char *path, *input;
    const float **effects; // for each column; null without peers
    float common_level;
    int64_t level_column, inner_width, width, capacity, counts[2]; // rows, and those that matched
    float *rows;
} joiner;

// A number's two effects are its mean logarithm and the slope.
static int64_t effect_count(const gs_customer_column *column) {
    return column->categories ? column->category_count + 1 : 2;
}

static float effect_of(const gs_customer_column *column, const float *effects, float value) {
    if (isnan(value))
        return 0;
    return column->categories ? effects[(int64_t)value] : effects[1] * (asinhf(value) - effects[0]);
}

static void fit_effects(const gs_customer_column *column, const float *values,
                        const float *residuals, int64_t count, float *effects) {
    GS_SCRATCH(scratch);
    float *counts = GS_NEW(scratch, float, effect_count(column)),
          *logs = GS_NEW(scratch, float, count);
    memset(effects, 0, (size_t)effect_count(column) * sizeof *effects);
    for (int64_t i = 0; i < count; i++) {
        logs[i] = asinhf(values[i]);
        if (column->categories && !isnan(values[i] + residuals[i])) {
            effects[(int64_t)values[i]] += residuals[i];
            counts[(int64_t)values[i]]++;
        }
    }
    for (int64_t c = 0; column->categories && c < effect_count(column); c++)
        effects[c] = counts[c] < SHRINKAGE / 2 ? 0 : effects[c] / (counts[c] + SHRINKAGE);
    const float slope = column->categories ? NAN : gs_fit_line(logs, residuals, count).slope;
    if (isfinite(slope))
        effects[0] = (float)gs_mean_of_observed(logs, count), effects[1] = slope;
}

static void fit_peers(const gs_customers *customers, const float *values,
                      const gs_population_pass *population, gs_state *group) {
    GS_SCRATCH(scratch);
    const int64_t count = population->sampled, width = customers->column_count;
    const double level = gs_mean_of_observed(population->log_levels, count);
    if (isnan(level))
        return;
    gs_state_put_real(group, "log_level", level);
    float *residuals = GS_NEW(scratch, float, count), *own = GS_NEW(scratch, float, count);
    for (int64_t i = 0; i < count; i++)
        residuals[i] = population->log_levels[i] - (float)level;
    for (int64_t c = 0; c < width; c++)
        gs_state_put(gs_state_item(group, c), "effects", GS_F32,
                     effect_count(&customers->columns[c]), 1, NULL);
    for (int64_t turn = 0; turn < FITTING_ROUNDS * width; turn++) {
        const gs_customer_column *column = &customers->columns[turn % width];
        float *effects = gs_state_find(gs_state_item(group, turn % width), "effects")->data;
        for (int64_t i = 0; i < count; i++) {
            own[i] = values[i * width + turn % width];
            residuals[i] += effect_of(column, effects, own[i]);
        }
        fit_effects(column, own, residuals, count, effects);
        for (int64_t i = 0; i < count; i++)
            residuals[i] -= effect_of(column, effects, own[i]);
    }
}

gs_status gs_customer_columns_fit(gs_job *job, const gs_options *options,
                                  const gs_population_pass *population, gs_state *recipe) {
    GS_SCRATCH(scratch);
    gs_state *group = gs_state_group(recipe, GROUP);
    GS_TRY(gs_customers_fit(job, options, group));
    if (!population)
        return GS_OK;
    gs_customers customers;
    GS_TRY(gs_customers_read(job, scratch, options, group, &customers));
    fit_peers(&customers,
              gs_customer_values(scratch, job->comm, &customers, population->keys,
                                 population->sampled, &(int64_t){0}),
              population, group);
    return GS_OK;
}

static float use_against_peers(const joiner *join, const float *values, float level) {
    float expected = join->common_level;
    for (int64_t c = 0; c < join->customers.column_count; c++)
        expected += effect_of(&join->customers.columns[c], join->effects[c], values[c]);
    return level / expf(expected);
}

static gs_status join_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    GS_SCRATCH(scratch);
    joiner *join = self;
    const int64_t count = join->customers.column_count;
    const float *values = gs_customer_values(scratch, job->comm, &join->customers,
                                             gs_keys_of(scratch, block->meters, block->count),
                                             block->count, &join->counts[1]);
    join->counts[0] += block->count;
    join->rows = gs_reserve(join->pool, join->rows, &join->capacity, block->count,
                            (size_t)join->width * sizeof(float));
    for (int64_t i = 0; i < block->count; i++, values += count) {
        float *row = memcpy(join->rows + i * join->width, block->values + i * join->inner_width,
                            (size_t)join->inner_width * sizeof(float));
        // Theft is injected into all kinds of customer alike, so it teaches nothing about them.
        for (int64_t c = 0; c < count; c++)
            row[join->inner_width + c] =
                block->meters[i].row_kind == GS_PRACTICE_ROW ? NAN : values[c];
        if (join->effects)
            row[join->width - 1] = use_against_peers(join, values, row[join->level_column]);
    }
    block->values = join->rows;
    if (block->last && gs_total(job->comm, join->counts[0]) &&
        !gs_total(job->comm, join->counts[1]))
        return gs_refuse_unmatched_ids(job, join->path, join->input);
    return GS_OK;
}

static gs_status load_peers(gs_pool *pool, const gs_state *group, const gs_columns *inner,
                            joiner *join, gs_error *error) {
    while (join->level_column < inner->steps &&
           strcmp(inner->names[join->level_column], "recent_level") != 0)
        join->level_column++;
    if (!gs_state_find(group, "log_level") || join->level_column == inner->steps)
        return GS_OK;
    double level;
    GS_TRY(gs_state_get_real(group, "log_level", &level, error));
    join->common_level = (float)level;
    join->effects = GS_NEW(pool, const float *, join->customers.column_count);
    for (int64_t c = 0; c < join->customers.column_count; c++) {
        const gs_state *effects;
        GS_TRY(gs_state_get_finite(gs_state_find_item(group, c), "effects", GS_F32,
                                   effect_count(&join->customers.columns[c]), 1, &effects, error));
        join->effects[c] = effects->data;
    }
    return GS_OK;
}

gs_status gs_customer_columns_join(gs_job *job, gs_pool *pool, const gs_options *options,
                                   const gs_state *recipe, gs_source *rows) {
    const gs_state *group = gs_state_find(recipe, GROUP);
    joiner *join = GS_NEW(pool, joiner, 1);
    *join = (joiner){.pool = pool,
                     .path = options->grid.customers,
                     .input = rows->name,
                     .inner_width = rows->width};
    GS_TRY(gs_customers_read(job, pool, options, group, &join->customers));
    GS_TRY(load_peers(pool, group, &rows->calendar, join, &job->error));
    const char **names = GS_NEW(pool, const char *, rows->width + join->customers.column_count + 1);
    for (; join->width < rows->width; join->width++)
        names[join->width] = rows->calendar.names[join->width];
    for (int64_t c = 0; c < join->customers.column_count; c++) {
        const gs_customer_column *column = &join->customers.columns[c];
        names[join->width++] = gs_format(
            pool, "%s%s", column->categories ? GS_CATEGORY_PREFIX : GS_NUMBER_PREFIX, column->name);
    }
    if (join->effects)
        names[join->width++] = "use_against_peers";
    *rows = gs_source_filter(pool, rows, join_block, join);
    rows->calendar = gs_named_columns(names, join->width);
    rows->width = join->width;
    return GS_OK;
}
