#include "mpi/prepare/align.h"

#include "src/base/numeric.h"
#include "src/features/extractor.h"
#include "src/readings/period.h"
#include "src/readings/steps.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    gs_pool *pool;
    int64_t inner_width, width, capacity;
    const int64_t *column; // of the inner source, for each of ours
    float *values;
} picker;

static gs_status pick_block(gs_job *job, void *self, gs_block *block) {
    GS_TIMED(job, GS_PHASE_FEATURES);
    picker *pick = self;
    pick->values = gs_reserve(pick->pool, pick->values, &pick->capacity, block->count,
                              (size_t)pick->width * sizeof(float));
    for (int64_t i = 0; i < block->count; i++) {
        const float *from = block->values + i * pick->inner_width;
        float *to = pick->values + i * pick->width;
        for (int64_t j = 0; j < pick->width; j++)
            to[j] = from[pick->column[j]];
    }
    block->values = pick->values;
    return GS_OK;
}

static gs_source pick_columns(gs_pool *pool, const gs_source *source, const gs_columns *calendar,
                              const int64_t *column) {
    bool unchanged = calendar->steps == source->width;
    for (int64_t j = 0; j < calendar->steps; j++)
        unchanged &= column[j] == j;
    picker *pick = GS_NEW(pool, picker, 1);
    *pick = (picker){pool, source->width, calendar->steps, .column = column};
    gs_source picked = unchanged ? *source : gs_source_filter(pool, source, pick_block, pick);
    picked.calendar = *calendar;
    picked.width = calendar->steps;
    return picked;
}

static gs_status refuse_kind(gs_job *job, const gs_columns *learned, const gs_source *source,
                             const char *remedy) {
    GS_SCRATCH(scratch);
    return GS_FAIL(&job->error, "%s: it holds %s, but the model learned on %s; %s", source->name,
                   gs_columns_describe(scratch, &source->calendar),
                   gs_columns_describe(scratch, learned), remedy);
}

gs_status gs_load_feature_names(gs_pool *pool, const gs_state *recipe, gs_columns *names,
                                gs_error *error) {
    GS_TRY(gs_columns_load(pool, gs_state_find(recipe, "columns"), names, error));
    return names->kind == GS_NAMED_COLUMNS ? GS_OK
                                           : GS_FAIL(error, "the part 'columns' holds no names");
}

gs_status gs_align_names(gs_job *job, gs_pool *pool, const gs_columns *wanted,
                         const gs_source *source, gs_source *aligned) {
    const gs_columns *given = &source->calendar;
    if (given->kind != GS_NAMED_COLUMNS)
        return refuse_kind(job, wanted, source, "give it a table with the same features");
    int64_t *column = GS_NEW(pool, int64_t, wanted->steps);
    for (int64_t j = 0, at = 0; j < wanted->steps; j++, at++) {
        // The search starts after the last match, since the order is usually the same.
        for (int64_t tried = 0; strcmp(given->names[at % given->steps], wanted->names[j]) != 0;
             at++)
            if (++tried == given->steps)
                return GS_FAIL(&job->error, "%s: the model needs the feature '%s', which is absent",
                               source->name, wanted->names[j]);
        column[j] = at % given->steps;
    }
    *aligned = pick_columns(pool, source, wanted, column);
    return GS_OK;
}

static gs_status check_period(gs_job *job, const gs_columns *learned, const gs_source *source,
                              int64_t least_steps) {
    GS_SCRATCH(scratch);
    const gs_columns *given = &source->calendar;
    if (given->kind == GS_NAMED_COLUMNS)
        return refuse_kind(job, learned, source, "give it readings with dates");
    if (gs_step_seconds(given) != gs_step_seconds(learned))
        return refuse_kind(job, learned, source,
                           gs_format(scratch, "train a model with --step %s",
                                     gs_step_name(scratch, gs_step_of(given))));
    if (given->steps < least_steps)
        return refuse_kind(job, learned, source,
                           gs_format(scratch,
                                     "export a period of at least %" PRId64 " steps, or train a "
                                     "model on one as short as this, with --from and --to",
                                     least_steps));
    return GS_OK;
}

gs_status gs_check_step(gs_job *job, const gs_columns *learned, const gs_source *source) {
    return check_period(job, learned, source, 1);
}

// `steps` steps from step `first`. Where the source ends, the nearest cycle within it stands in.
static gs_source take_steps(gs_pool *pool, const gs_source *source, int64_t first, int64_t steps,
                            int64_t cycle) {
    gs_columns taken = source->calendar;
    taken.start = gs_step_time(&source->calendar, first);
    taken.steps = steps;
    int64_t *column = GS_NEW(pool, int64_t, steps);
    for (int64_t j = 0; j < steps; j++) {
        const int64_t step = first + j, past_end = step - (source->calendar.steps - 1);
        column[j] = step < 0       ? step + gs_ceil_div(-step, cycle) * cycle
                    : past_end > 0 ? step - gs_ceil_div(past_end, cycle) * cycle
                                   : step;
    }
    return pick_columns(pool, source, &taken, column);
}

gs_status gs_align_length(gs_job *job, gs_pool *pool, const gs_columns *learned,
                          const gs_source *source, gs_source *aligned) {
    GS_TRY(check_period(job, learned, source, gs_ceil_div(learned->steps, 2)));
    const int64_t given = source->calendar.steps, steps = gs_min(given, learned->steps);
    *aligned = take_steps(pool, source, given - steps, steps, 1);
    if (given != learned->steps)
        gs_say(job, "%s: the model learned on %s, and judges %s %s", source->name,
               gs_columns_describe(pool, learned), given > steps ? "the latest" : "these",
               gs_columns_describe(pool, &aligned->calendar));
    return GS_OK;
}

// The longest of a year of months, a week and a day that both periods hold whole, in steps.
static int64_t shared_cycle(const gs_columns *learned, const gs_columns *given) {
    const int64_t steps = gs_min(learned->steps, given->steps), step = gs_step_seconds(learned);
    const int64_t cycles[] = {GS_YEAR, GS_WEEK, GS_DAY};
    for (int i = learned->kind != GS_STEP_MONTHS; i < GS_COUNT(cycles); i++)
        if (cycles[i] % step == 0 && cycles[i] / step <= steps)
            return cycles[i] / step;
    return 1;
}

gs_status gs_align_steps(gs_job *job, gs_pool *pool, const gs_columns *learned,
                         const gs_source *source, gs_source *aligned) {
    GS_TRY(check_period(job, learned, source, gs_ceil_div(3 * learned->steps, 4)));
    const gs_columns *given = &source->calendar;
    const int64_t cycle = shared_cycle(learned, given), steps = learned->steps;
    // Of the starts that lie whole cycles from the model's, the one that ends nearest the data's
    // end.
    const int64_t origin = gs_step_at(given, learned->start), latest = given->steps - steps;
    const int64_t first = origin + gs_floor_div(latest - origin + cycle / 2, cycle) * cycle;
    *aligned = take_steps(pool, source, first, steps, cycle);
    const int64_t borrowed = steps - (gs_min(first + steps, given->steps) - gs_max(first, 0));
    if (origin != 0 || latest != 0)
        gs_say(job, "%s: the model learned on %s, and judges %s%s", source->name,
               gs_columns_describe(pool, learned), gs_columns_describe(pool, &aligned->calendar),
               borrowed ? gs_format(pool,
                                    "; the %" PRId64 " step(s) outside the data repeat the nearest "
                                    "ones a multiple of %" PRId64 " away",
                                    borrowed, cycle)
                        : "");
    return GS_OK;
}
