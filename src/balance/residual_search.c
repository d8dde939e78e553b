// The searches here treat the noise as white and the fit as a mere level. That is enough to choose
// a column, which the regression then judges exactly. The prior odds pay for the search.
#include "src/balance/residual_search.h"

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
    float *shared_weighted; // the residuals over the noise's covariance
    float *own_weighted;    // the same with one meter's term taken out of the fit
    const float *weighted;  // whichever holds for the meter at hand
    double *series;
    float *score, *sum, *squares; // what each step adds to a column's score and moments
} search;

static void weigh_residuals(const search *s, const float *residuals, float *weighted) {
    const int64_t steps = s->work.steps;
    for (int64_t t = 0; t < steps; t++)
        s->series[t] = residuals[t];
    gs_noise_divide(s->work.all->fit->noise, s->series);
    for (int64_t t = 0; t < steps; t++)
        weighted[t] = (float)s->series[t];
    const float level = gs_array_sum(weighted, steps) / s->weights;
    for (int64_t t = 0; t < steps; t++)
        weighted[t] -= level * s->weight[t];
}

static void choose_residuals(search *s, const float *residuals) {
    const gs_regression *fit = s->work.all->fit;
    s->weighted = s->shared_weighted;
    for (int32_t k = 0; k < fit->count; k++) {
        const gs_term term = fit->terms[k];
        if (term.tag < 0 || s->work.all->items[term.tag].owner != s->work.view.row)
            continue;
        memcpy(s->own_weighted, residuals, s->work.steps * sizeof *residuals);
        gs_regression_accumulate(fit, term.column, fit->coefficient[k], s->own_weighted);
        weigh_residuals(s, s->own_weighted, s->own_weighted);
        s->weighted = s->own_weighted;
    }
}

GS_VECTORISED static void weigh_steps(const search *s, const float *use) {
    const float *weighted = s->weighted, *weight = s->weight;
    float *score = s->score, *sum = s->sum, *squares = s->squares;
    const int64_t steps = s->work.steps;
#pragma GCC ivdep
    for (int64_t t = 0; t < steps; t++) {
        score[t] = weighted[t] * use[t];
        sum[t] = weight[t] * use[t];
        squares[t] = sum[t] * use[t];
    }
}

GS_INLINE float match_of(float score, float sum, float squares, float weights) {
    const float information = squares - sum * sum / weights + 1e-4f * squares + 1e-20f;
    return score > 0 ? score * score / information : 0;
}

// The best step from which the weighed column could start, or -1. The meter's own falls count so
// much beside the match. This uses up the steps' weights.
GS_VECTORISED static int64_t find_onset(const search *s, float own_weight, float *match) {
    const gs_meter_view *view = &s->work.view;
    const int64_t steps = s->work.steps, margin = gs_max(2, view->reach / 2);
    if (steps <= 2 * margin)
        return -1;
    float score = 0, sum = 0, squares = 0;
    for (int64_t t = steps - 1; t >= 0; t--) {
        s->score[t] = score += s->score[t];
        s->sum[t] = sum += s->sum[t];
        s->squares[t] = squares += s->squares[t];
    }
    float *merit = view->room, least, most;
    const float per_fall = own_weight / view->usual_change;
    for (int64_t t = 0; t < steps; t++) {
        s->score[t] = match_of(s->score[t], s->sum[t], s->squares[t], s->weights);
        merit[t] = s->score[t] + per_fall * view->fall[t];
    }
    gs_array_range(merit + margin, steps - 2 * margin, &least, &most);
    int64_t onset = margin;
    while (onset < steps - margin - 1 && merit[onset] != most)
        onset++;
    *match = s->score[onset];
    return onset;
}

// How much further the meter fell at a step in the hours of the work's column than in the others.
static float fall_within(const gs_meter_work *work, int64_t onset) {
    float sums[2][2] = {0}, counts[2][2] = {{1, 1}, {1, 1}};
    for (int64_t t = 0; t < work->steps; t++) {
        sums[work->values[t] > 0][t >= onset] += work->view.relative[t];
        counts[work->values[t] > 0][t >= onset]++;
    }
    float falls[2];
    for (int inside = 0; inside < 2; inside++)
        falls[inside] = sums[inside][0] / counts[inside][0] - sums[inside][1] / counts[inside][1];
    return falls[1] - falls[0];
}

static int grade_of_hours(float fall) {
    return gs_grade_of(fall, (gs_grade_limits){0.1f, 0.3f, 0.55f, 0.9f});
}

static void add_hours(gs_meter_work *work, gs_hypothesis *draft, float fall) {
    gs_hypothesis_set_column(work->all, draft, work->values);
    // Nobody fits a timer to a bypass that saves little.
    const float usual = fmaxf(1.6f, expf(fminf(fall, 2)) - 1);
    gs_hypotheses_add(work->all, draft, usual, 0.45f * usual, 0.8f);
    gs_hypotheses_add(work->all, draft, 3 * usual, 1.5f * usual, 0.2f);
}

// Sums over the steps at each hour of the day, or day of the week.
typedef struct {
    float score, sum, squares, weights, relative;
} phase_sums;

static void sum_phases(const search *s, int64_t first, int64_t phases, phase_sums *sums) {
    const int64_t cycle = s->work.all->books->cycle;
    for (int64_t step = 0; step < cycle; step++) {
        phase_sums *at = &sums[step * phases / cycle];
        for (int64_t t = first + step; t < s->work.steps; t += cycle) {
            at->score += s->score[t], at->sum += s->sum[t], at->squares += s->squares[t];
            at->weights += s->weight[t], at->relative += s->work.view.relative[t];
        }
    }
    // As far as the noise has a rhythm of its own, a column's rhythm tells nothing.
    const float kept = 1 - (float)s->work.all->fit->noise->rhythm;
    for (phase_sums *at = sums; at < sums + phases; at++) {
        at->squares -= (1 - kept * kept) * at->sum * at->sum / (at->weights + 1e-30f);
        at->sum *= kept;
    }
}

// Finds the run of hours that matches best from `first` on, which starts a cycle. The work's column
// gets the use in those hours. Returns the match, and how much lower the meter reads in them.
static float find_hours(search *s, int64_t first, float *fall) {
    const int64_t cycle = s->work.all->books->cycle, phases = gs_min(cycle, MOST_PHASES);
    phase_sums sums[MOST_PHASES] = {0};
    weigh_steps(s, s->work.view.use);
    sum_phases(s, first, phases, sums);
    int64_t best_start = 0, length = 1;
    float best = 0, relative = 0;
    for (int64_t start = 0; start < phases; start++) {
        phase_sums run = {0};
        for (int64_t count = 1, at = start; count <= phases * 3 / 4; count++) {
            run.score += sums[at].score, run.sum += sums[at].sum;
            run.squares += sums[at].squares, run.relative += sums[at].relative;
            at = at + 1 < phases ? at + 1 : 0;
            const float match = match_of(run.score, run.sum, run.squares, s->weights);
            if (match > best && count * 7 >= phases)
                best = match, best_start = start, length = count, relative = run.relative;
        }
    }
    const float inside = (float)length / (float)phases;
    *fall = -relative / (inside * (1 - inside) * (float)s->work.steps);
    for (int64_t step = 0; step < cycle; step++) {
        const bool bypassed = (step * phases / cycle - best_start + phases) % phases < length;
        for (int64_t t = step; t < s->work.steps; t += cycle)
            s->work.values[t] = bypassed ? s->work.view.use[t] : 0;
    }
    return best;
}

static void suppose_hours(search *s) {
    float fall;
    const float match = find_hours(s, 0, &fall);
    gs_hypothesis draft = gs_hypothesis_draft(s->work.view.row, GS_CAUSE_HOURS,
                                              grade_of_hours(fall), GS_HIDES_PART_TIME);
    if (match < least_match)
        s->work.all->passed_over[draft.cause][draft.grade]++;
    else
        add_hours(&s->work, &draft, fall);
}

// The hours are sought in the last quarter of the period, and then their onset.
static void suppose_hours_from(search *s) {
    const int64_t cycle = s->work.all->books->cycle;
    float fall, match;
    find_hours(s, s->work.steps * 3 / 4 / cycle * cycle, &fall);
    weigh_steps(s, s->work.values);
    const int64_t onset = find_onset(s, 1, &match);
    if (onset < 0)
        return;
    fall = fall_within(&s->work, onset);
    gs_hypothesis draft = gs_hypothesis_draft(s->work.view.row, GS_CAUSE_HOURS_FROM,
                                              grade_of_hours(fall), GS_HIDES_PART_TIME);
    draft.onset = (int32_t)onset;
    if (match < least_match || draft.grade < 2)
        s->work.all->passed_over[draft.cause][draft.grade]++;
    else
        add_hours(&s->work, &draft, fall);
}

static void suppose_onset(search *s) {
    const gs_meter_view *view = &s->work.view;
    weigh_steps(s, view->use);
    float match;
    const int64_t onset = find_onset(s, 3, &match);
    if (onset < 0)
        return;
    const gs_own_change change = gs_meter_view_change(view, onset, 1);
    gs_hypothesis draft = gs_hypothesis_draft(view->row, GS_CAUSE_SHARE_FROM_LOSS,
                                              gs_grade_of_change(change), GS_HIDES_FIXED_SHARE);
    draft.onset = (int32_t)onset;
    if (match < least_match || change.size < 0.05f) {
        s->work.all->passed_over[draft.cause][draft.grade]++;
        return;
    }
    gs_set_column_to_use(&s->work, &draft);
    gs_add_with_own_size(&s->work, &draft, change);
}

// A meter that always reads nothing has no pattern to match. What tells it from an empty house is
// the size of the loss, and that the loss is as noisy as one household's use.
static void suppose_silent(gs_meter_work *work) {
    const gs_books *books = work->all->books;
    gs_hypothesis draft =
        gs_hypothesis_draft(work->view.row, GS_CAUSE_SILENT, 0, GS_HIDES_EVERYTHING);
    for (int64_t t = 0; t < work->steps; t++)
        work->values[t] = books->load[t] / (float)books->meters;
    gs_hypothesis_set_column(work->all, &draft, work->values);
    gs_hypotheses_add_broadly(work->all, &draft, 0.9f);
}

void gs_suppose_from_residuals(gs_hypotheses *all, const gs_area *area, const float *residuals) {
    GS_SCRATCH(scratch);
    const int64_t steps = all->books->steps;
    const gs_noise *noise = all->fit->noise;
    search s = {gs_meter_work_create(scratch, all), .series = GS_NEW(scratch, double, steps)};
    float **arrays[] = {&s.weight, &s.shared_weighted, &s.own_weighted, &s.score,
                        &s.sum,    &s.squares};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(scratch, float, steps);
    for (int64_t t = 0; t < steps; t++) {
        const double weight = noise->weight[t] * noise->inverse_scale[t];
        s.weight[t] = (float)(weight * weight);
    }
    s.weights = gs_array_sum(s.weight, steps) + 1e-30f;
    weigh_residuals(&s, residuals, s.shared_weighted);
    for (int64_t row = 0; row < area->meters; row++) {
        if (!gs_count_observed(area->readings[row], steps))
            continue;
        if (!gs_meter_view_take(&s.work.view, row)) {
            suppose_silent(&s.work);
            continue;
        }
        choose_residuals(&s, residuals);

        if (all->books->cycle >= 3) {
            suppose_hours(&s);
            suppose_hours_from(&s);
        }
        suppose_onset(&s);
    }
}
