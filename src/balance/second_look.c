// The searches here treat the noise as white and the fit as a mere level. That is enough to choose
// a column, which the regression then judges exactly. The prior odds pay for the search.
#include "src/balance/second_look.h"

#include "src/balance/meter_work.h"
#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"

#include <stdlib.h>
#include <string.h>

// A match of fewer squared standard errors is not worth a column.
static const float least_match = 5;

// The finest division of the day in which a bypass is sought.
enum { MOST_PHASES = 24 };

typedef struct {
    gs_meter_work work;
    float *weight, weights; // of each step, and their sum
    float *shared_pull;     // the residuals over the noise's covariance
    float *own_pull;        // the same with one meter's term taken out of the fit
    const float *pull;      // whichever holds for the meter at hand
    double *series;
    float *score, *sum, *squares; // what each step adds to a column's score and moments
} search;

static void find_pull(const search *s, const float *residuals, float *pull) {
    const int64_t steps = s->work.steps;
    for (int64_t t = 0; t < steps; t++)
        s->series[t] = residuals[t];
    gs_noise_divide(s->work.all->fit->noise, s->series);
    for (int64_t t = 0; t < steps; t++)
        pull[t] = (float)s->series[t];
    const float level = gs_array_sum(pull, steps) / s->weights;
    for (int64_t t = 0; t < steps; t++)
        pull[t] -= level * s->weight[t];
}

static void choose_pull(search *s, const float *residuals) {
    const gs_regression *fit = s->work.all->fit;
    s->pull = s->shared_pull;
    for (int32_t k = 0; k < fit->count; k++) {
        const gs_term term = fit->terms[k];
        if (term.tag < 0 || s->work.all->items[term.tag].owner != s->work.view.row)
            continue;
        memcpy(s->own_pull, residuals, s->work.steps * sizeof *residuals);
        gs_regression_accumulate(fit, term.column, fit->coefficient[k], s->own_pull);
        find_pull(s, s->own_pull, s->own_pull);
        s->pull = s->own_pull;
    }
}

GS_VECTORISED static void weigh_steps(const search *s) {
    const float *use = s->work.view.use;
    for (int64_t t = 0; t < s->work.steps; t++) {
        s->score[t] = s->pull[t] * use[t];
        s->sum[t] = s->weight[t] * use[t];
        s->squares[t] = s->weight[t] * use[t] * use[t];
    }
}

GS_INLINE float match_of(float score, float sum, float squares, float weights) {
    const float information = squares - sum * sum / weights + 1e-4f * squares + 1e-20f;
    return score > 0 ? score * score / information : 0;
}

static void suppose_hours(search *s) {
    const gs_books *books = s->work.all->books;
    const int64_t cycle = books->cycle, phases = gs_min(cycle, MOST_PHASES);
    if (cycle < 3)
        return;
    float score[MOST_PHASES] = {0}, sum[MOST_PHASES] = {0}, squares[MOST_PHASES] = {0};
    float relative[MOST_PHASES] = {0};
    for (int64_t step = 0; step < cycle; step++) {
        const int64_t phase = step * phases / cycle;
        for (int64_t t = step; t < books->steps; t += cycle) {
            score[phase] += s->score[t], sum[phase] += s->sum[t], squares[phase] += s->squares[t];
            relative[phase] += s->work.view.relative[t];
        }
    }
    int64_t first = 0, length = 0;
    float best = 0, fall = 0;
    for (int64_t start = 0; start < phases; start++) {
        float scores = 0, sums = 0, squared = 0, relatives = 0;
        for (int64_t count = 1, at = start; count <= phases * 3 / 4; count++) {
            scores += score[at], sums += sum[at], squared += squares[at], relatives += relative[at];
            at = at + 1 < phases ? at + 1 : 0;
            const float match = match_of(scores, sums, squared, s->weights);
            if (match > best && count * 7 >= phases)
                best = match, first = start, length = count, fall = -relatives;
        }
    }
    const float inside = (float)length / (float)phases;
    fall = length ? fall / (inside * (1 - inside) * (float)books->steps) : 0;
    gs_hypothesis draft = gs_hypothesis_draft(
        s->work.view.row, GS_CAUSE_HOURS,
        gs_grade_of(fall, (gs_grade_limits){0.1f, 0.3f, 0.55f, 0.9f}), GS_HIDES_PART_TIME);
    if (best < least_match) {
        s->work.all->passed_over[draft.cause][draft.grade]++;
        return;
    }
    for (int64_t step = 0; step < cycle; step++) {
        const bool bypassed = (step * phases / cycle - first + phases) % phases < length;
        for (int64_t t = step; t < books->steps; t += cycle)
            s->work.values[t] = bypassed ? s->work.view.use[t] : 0;
    }
    gs_hypothesis_set_column(s->work.all, &draft, s->work.values);
    gs_hypotheses_add_broadly(s->work.all, &draft, fmaxf(1, expf(fminf(fall, 2)) - 1));
}

// This uses up the steps' weights.
GS_VECTORISED static void suppose_onset(search *s) {
    const gs_meter_view *view = &s->work.view;
    const int64_t steps = s->work.steps, margin = gs_max(2, view->reach / 2);
    float score = 0, sum = 0, squares = 0;
    for (int64_t t = steps - 1; t >= 0; t--) {
        s->score[t] = score += s->score[t];
        s->sum[t] = sum += s->sum[t];
        s->squares[t] = squares += s->squares[t];
    }
    float *merit = s->work.values, least, most;
    const float per_usual = 1 / view->usual_change;
    for (int64_t t = 0; t < steps; t++) {
        s->score[t] = match_of(s->score[t], s->sum[t], s->squares[t], s->weights);
        merit[t] = s->score[t] + 3 * view->fall[t] * per_usual;
    }
    if (steps <= 2 * margin)
        return;
    gs_array_range(merit + margin, steps - 2 * margin, &least, &most);
    int64_t onset = margin;
    while (onset < steps - margin - 1 && merit[onset] != most)
        onset++;
    const gs_own_change change = gs_meter_view_change(view, onset, 1);
    gs_hypothesis draft = gs_hypothesis_draft(view->row, GS_CAUSE_SHARE_FROM_LOSS,
                                              gs_grade_of_change(change), GS_HIDES_FIXED_SHARE);
    draft.onset = (int32_t)onset;
    if (s->score[onset] < least_match || change.size < 0.05f) {
        s->work.all->passed_over[draft.cause][draft.grade]++;
        return;
    }
    gs_set_column_to_use(&s->work, &draft);
    gs_add_with_own_size(&s->work, &draft, change);
}

// A meter that always reads nothing has no pattern to match. What tells it from an empty house is
// the size of the loss, and that the loss wanders as one household's use does.
static void suppose_silent(gs_meter_work *work) {
    const gs_books *books = work->all->books;
    const float wander = (float)(work->all->fit->noise->drift * (double)books->meters);
    gs_hypothesis draft = gs_hypothesis_draft(
        work->view.row, GS_CAUSE_SILENT,
        gs_grade_of(wander, (gs_grade_limits){0.04f, 0.08f, 0.14f, 0.25f}), GS_HIDES_EVERYTHING);
    for (int64_t t = 0; t < work->steps; t++)
        work->values[t] = fabsf(books->supplied[t]) / (float)books->meters;
    gs_hypothesis_set_column(work->all, &draft, work->values);
    gs_hypotheses_add_broadly(work->all, &draft, 0.9f);
}

void gs_suppose_from_residuals(gs_hypotheses *all, const gs_area *area, const float *residuals) {
    GS_SCRATCH(scratch);
    const int64_t steps = all->books->steps;
    const gs_noise *noise = all->fit->noise;
    search s = {gs_meter_work_create(scratch, all), .series = GS_NEW(scratch, double, steps)};
    float **arrays[] = {&s.weight, &s.shared_pull, &s.own_pull, &s.score, &s.sum, &s.squares};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(scratch, float, steps);
    for (int64_t t = 0; t < steps; t++) {
        const double weight = noise->weight[t] * noise->inverse_scale[t];
        s.weight[t] = (float)(weight * weight);
    }
    s.weights = gs_array_sum(s.weight, steps) + 1e-30f;
    find_pull(&s, residuals, s.shared_pull);
    for (int64_t row = 0; row < area->meters; row++) {
        if (!gs_count_observed(area->readings[row], steps))
            continue;
        if (!gs_meter_view_take(&s.work.view, row)) {
            suppose_silent(&s.work);
            continue;
        }
        choose_pull(&s, residuals);
        weigh_steps(&s);
        suppose_hours(&s);
        suppose_onset(&s);
    }
}
