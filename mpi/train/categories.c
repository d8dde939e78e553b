// Turns each category into a number: how much more often theft was found in it than elsewhere, as
// log-odds. If a training row's own label counted in that, a classifier would learn to read the
// label back. So the training meters are cut into parts, and each gets the rates of the other
// parts.
#include "mpi/train/stage.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/features/records.h"

#include <math.h>
#include <string.h>

enum { PARTS = 10, MOST_CODES = 4097 };
// A rate is drawn to the common one as if so many thieves' worth of meters said so.
static const double PRIOR_THIEVES = 3;
// A model keeps no rate of fewer labels, and rounds the others, so that it gives no label away.
enum { FEWEST_LABELS = 20 };
static const double ROUNDING = 0.05;
// About one column in ten that has no bearing on theft passes this.
static const double CHANCE_DEVIATIONS = 1.3;

typedef int64_t class_counts[2];

static bool is_code(float value, int64_t codes) {
    return value >= 0 && value < (float)codes;
}

static int part_of(const gs_training *training, uint64_t group) {
    return (int)gs_below(gs_draw(gs_stream(training->seed, "category parts", 0), group), PARTS);
}

// [codes][PARTS + 1], of which the last is the sum of the others.
static class_counts *count_labels(gs_pool *pool, gs_comm *comm, const gs_training *training,
                                  int64_t column, int64_t *codes) {
    const gs_rows *rows = &training->train;
    *codes = 1;
    for (int64_t i = 0; i < rows->count; i++)
        if (is_code(gs_row(rows, i)[column], MOST_CODES))
            *codes = gs_max(*codes, (int64_t)gs_row(rows, i)[column] + 1);
    *codes = gs_largest(comm, *codes);
    class_counts *counts = GS_NEW(pool, class_counts, *codes * (PARTS + 1));
    for (int64_t i = 0; i < rows->count; i++) {
        const bool repeated = i && rows->index[i] == rows->index[i - 1]; // by oversampling
        if (repeated || !is_code(gs_row(rows, i)[column], *codes))
            continue;
        class_counts *of_code = counts + (int64_t)gs_row(rows, i)[column] * (PARTS + 1);
        of_code[part_of(training, gs_row_group(rows, i))][gs_is_thief(rows, i)]++;
        of_code[PARTS][gs_is_thief(rows, i)]++;
    }
    gs_sum_i64(comm, counts[0], 2 * *codes * (PARTS + 1));
    return counts;
}

static bool has_enough_labels(const class_counts counts) {
    return counts[0] + counts[1] >= FEWEST_LABELS;
}

// Pearson's test. Where the categories do not differ, the other parts' rate falls as a part's own
// rises, and a classifier would learn that.
static bool differ_beyond_chance(class_counts *counts, int64_t codes, double share_of_thieves) {
    double chi_square = 0, degrees = -1;
    for (int64_t code = 0; code < codes; code++) {
        const int64_t *own = counts[code * (PARTS + 1) + PARTS];
        if (!has_enough_labels(own))
            continue;
        const double expected = share_of_thieves * (double)(own[0] + own[1]);
        chi_square += pow((double)own[1] - expected, 2) / (expected * (1 - share_of_thieves));
        degrees++;
    }
    degrees = fmax(degrees, 1);
    return chi_square > degrees + CHANCE_DEVIATIONS * sqrt(2 * degrees);
}

// Fills `rates[codes]` for each of the parts from `first` to before `end`, from all the other
// parts. Part number PARTS leaves out none.
static void find_rates(class_counts *counts, int64_t codes, int first, int end, float *rates) {
    double all[2] = {1, 1};
    for (int64_t code = 0; code < codes; code++)
        for (int thief = 0; thief < 2; thief++)
            all[thief] += (double)counts[code * (PARTS + 1) + PARTS][thief];
    const bool differ = differ_beyond_chance(counts, codes, all[1] / (all[0] + all[1]));
    for (int without = first; without < end; without++)
        for (int64_t code = 0; code < codes; code++) {
            class_counts *of_code = counts + code * (PARTS + 1);
            double own[2];
            for (int thief = 0; thief < 2; thief++)
                own[thief] = (double)(of_code[PARTS][thief] -
                                      (without < PARTS ? of_code[without][thief] : 0));
            const double shift =
                log((own[1] + PRIOR_THIEVES) / (own[0] * all[1] / all[0] + PRIOR_THIEVES));
            *rates++ = differ && has_enough_labels(of_code[PARTS])
                           ? (float)(rint(shift / ROUNDING) * ROUNDING)
                           : 0;
        }
}

static gs_status fit_categories(gs_job *job, const gs_training *training, gs_state *model) {
    const gs_columns *columns = training->train.table->columns;
    for (int64_t column = 0, codes; column < columns->steps; column++) {
        if (!gs_is_category(columns, column))
            continue;
        GS_SCRATCH(scratch);
        class_counts *counts = count_labels(scratch, job->comm, training, column, &codes);
        find_rates(
            counts, codes, PARTS, PARTS + 1,
            gs_state_put(gs_state_item(model, column), "rates", GS_F32, codes, 1, NULL)->data);
    }
    return GS_OK;
}

static void map_training_rows(gs_job *job, const gs_training *training, float *out) {
    const gs_rows *rows = &training->train;
    const gs_columns *columns = rows->table->columns;
    for (int64_t column = 0, codes; column < columns->steps; column++) {
        if (!gs_is_category(columns, column))
            continue;
        GS_SCRATCH(scratch);
        class_counts *counts = count_labels(scratch, job->comm, training, column, &codes);
        float *rates = GS_NEW(scratch, float, codes *PARTS);
        find_rates(counts, codes, 0, PARTS, rates);
        for (int64_t i = 0; i < rows->count; i++)
            if (is_code(gs_row(rows, i)[column], codes))
                out[rows->index[i] * columns->steps + column] =
                    rates[part_of(training, gs_row_group(rows, i)) * codes +
                          (int64_t)gs_row(rows, i)[column]];
    }
}

typedef struct {
    int64_t width;
    const gs_state **rates; // for each column; null unless it is a category
} encoder;

static void apply_categories(void *self, const gs_rows *rows, float *out) {
    const encoder *with = self;
    for (int64_t i = 0; i < rows->count; i++) {
        float *row =
            memcpy(out + i * with->width, gs_row(rows, i), (size_t)with->width * sizeof *out);
        for (int64_t c = 0; c < with->width; c++)
            if (with->rates[c] && !isnan(row[c]))
                row[c] = is_code(row[c], with->rates[c]->rows)
                             ? ((const float *)with->rates[c]->data)[(int64_t)row[c]]
                             : 0;
    }
}

static gs_status open_categories(gs_pool *pool, const gs_state *model, const gs_columns *inputs,
                                 gs_mapper *mapper, gs_error *error) {
    encoder *with = GS_NEW(pool, encoder, 1);
    *with = (encoder){inputs->steps, GS_NEW(pool, const gs_state *, inputs->steps)};
    for (int64_t c = 0; c < inputs->steps; c++)
        if (gs_is_category(inputs, c))
            GS_TRY(gs_state_get_finite(gs_state_find_item(model, c), "rates", GS_F32, GS_ANY, 1,
                                       &with->rates[c], error));
    *mapper = (gs_mapper){*inputs, with, apply_categories};
    return GS_OK;
}

const gs_stage gs_categories_stage = {
    .name = "categories",
    .fit = fit_categories,
    .open = open_categories,
    .map_training_rows = map_training_rows,
};
