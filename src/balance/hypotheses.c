#include "src/balance/hypotheses.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"

#include <string.h>

gs_hypothesis gs_hypothesis_draft(int64_t owner, gs_cause cause, int grade, gs_hiding hiding) {
    return (gs_hypothesis){(int32_t)owner, cause,     grade,      hiding,
                           .onset = -1,    .end = -1, .weight = 1};
}

void gs_hypothesis_set_column(gs_hypotheses *all, gs_hypothesis *draft, float *values) {
    const int64_t steps = all->books->steps;
    if (draft->onset > 0)
        memset(values, 0, draft->onset * sizeof *values);
    if (draft->end >= 0)
        memset(values + draft->end, 0, (steps - draft->end) * sizeof *values);
    draft->column = gs_regression_add_column(all->fit, values);
    draft->kwh = gs_array_dot(values, all->books->counted, steps);
    draft->size = sqrtf(gs_array_dot(values, values, steps) / (float)steps);
}

void gs_hypotheses_add(gs_hypotheses *all, const gs_hypothesis *draft, float mean, float deviation,
                       float weight) {
    all->items =
        gs_reserve(all->fit->pool, all->items, &all->capacity, all->count + 1, sizeof *all->items);
    gs_hypothesis *added = &all->items[all->count++];
    *added = *draft;
    added->mean = mean;
    added->deviation = deviation;
    added->weight *= weight;
    gs_hypothesis_set_grade(all, added, draft->grade);
}

void gs_hypothesis_set_grade(const gs_hypotheses *all, gs_hypothesis *item, int grade) {
    item->grade = grade;
    item->log_odds = logf(item->weight * all->priors->odds[item->cause][grade]);
}

void gs_hypotheses_add_broadly(gs_hypotheses *all, const gs_hypothesis *draft, float usual) {
    gs_hypotheses_add(all, draft, 0.55f * usual, 0.22f * usual, 0.4f);
    gs_hypotheses_add(all, draft, 1.25f * usual, 0.5f * usual, 0.45f);
    gs_hypotheses_add(all, draft, 3 * usual, 1.5f * usual, 0.15f);
}

static gs_term fixed_term(gs_hypotheses *all, const float *values, float mean, float deviation) {
    return (gs_term){gs_regression_add_column(all->fit, values), -1, mean, deviation * deviation};
}

// The second and third columns sum to zero, so that the first coefficient alone is the rate of
// technical loss.
static void add_technical_loss(gs_hypotheses *all, gs_term *terms, float *values) {
    const gs_books *books = all->books;
    double squares = 0;
    for (int64_t t = 0; t < books->steps; t++)
        squares += (double)books->counted[t] * books->load[t] * books->load[t];
    const float per_square = (float)(books->mean_supply * (double)books->counted_steps / squares);
    for (int i = 0; i < GS_LOSS_TERMS; i++) {
        for (int64_t t = 0; t < books->steps; t++) {
            const float load = books->load[t];
            values[t] = i == GS_LOSS_LEVEL    ? load
                        : i == GS_LOSS_SQUARE ? load * load * per_square - load
                                              : books->mean_supply - load;
        }
        terms[i] =
            fixed_term(all, values, all->priors->loss_mean[i], all->priors->loss_deviation[i]);
    }
}

int32_t gs_fixed_terms(gs_hypotheses *all, gs_term *terms) {
    GS_SCRATCH(scratch);
    const gs_books *books = all->books;
    float *values = GS_NEW(scratch, float, books->steps);
    add_technical_loss(all, terms, values);
    int32_t count = GS_LOSS_TERMS;
    for (int i = 0; i < books->long_gap_count; i++) {
        const gs_long_gap *gap = &books->long_gaps[i];
        for (int64_t t = 0; t < books->steps; t++)
            values[t] = t >= gap->first && t < gap->end ? gs_books_use(books, gap->meter)[t] : 0;
        terms[count++] = fixed_term(all, values, 0, gap->outer ? 0.7f : 0.35f);
    }
    return count;
}

static void suppose_guests(gs_hypotheses *all, const gs_area *area, float *values) {
    for (int64_t i = 0; i < area->guests; i++) {
        gs_hypothesis draft = gs_hypothesis_draft(area->meters + i, GS_CAUSE_GUEST, 0, 0);
        memcpy(values, gs_books_use(all->books, draft.owner), all->books->steps * sizeof *values);
        gs_hypothesis_set_column(all, &draft, values);
        const float odds = expf(area->guest_log_odds[i]);
        gs_hypotheses_add(all, &draft, gs_with_line_loss(all->priors), 0.04f, 0.97f * odds);
        gs_hypotheses_add(all, &draft, 2, 0.7f, 0.03f * odds); // it may steal as well
    }
}

// A hook is taken to draw like the area's other customers: as one of them, or as a good part of
// all.
static void suppose_hooks(gs_hypotheses *all, gs_level_change change, float *values) {
    const gs_books *books = all->books;
    const float usual = 1 / (float)books->meters;
    for (int grade = 0; grade < (change.step < 0 ? 1 : 3); grade++) {
        gs_hypothesis draft =
            gs_hypothesis_draft(books->rows + GS_OWNER_HOOK, GS_CAUSE_HOOK, grade, 0);
        if (grade) {
            *(change.size > 0 ? &draft.onset : &draft.end) = (int32_t)change.step;
            // The date was chosen to fit. The clearer the change, the more dates it is told from.
            draft.weight = 1 / fmaxf(3, fminf(60, change.clarity * change.clarity / 4));
        }
        for (int64_t t = 0; t < books->steps; t++)
            values[t] = grade == 2 ? books->mean_supply : books->load[t];
        gs_hypothesis_set_column(all, &draft, values);
        gs_hypotheses_add_broadly(all, &draft, fminf(usual, 0.1f));
        gs_hypotheses_add(all, &draft, 0.2f, 0.12f, 0.15f);
    }
    gs_hypothesis draft =
        gs_hypothesis_draft(books->rows + GS_OWNER_STEADY_LOAD, GS_CAUSE_STEADY_LOAD, 0, 0);
    for (int64_t t = 0; t < books->steps; t++)
        values[t] = books->mean_supply;
    gs_hypothesis_set_column(all, &draft, values);
    gs_hypotheses_add_broadly(all, &draft, 0.025f);
}

static void suppose_supply_faults(gs_hypotheses *all, float *values) {
    const gs_books *books = all->books;
    gs_hypothesis draft =
        gs_hypothesis_draft(books->rows + GS_OWNER_GAIN, GS_CAUSE_SUPPLY_GAIN, 0, 0);
    memcpy(values, books->load, books->steps * sizeof *values);
    gs_hypothesis_set_column(all, &draft, values);
    gs_hypotheses_add(all, &draft, 0.5f, 0.3f, 0.4f);
    gs_hypotheses_add(all, &draft, -0.15f, 0.1f, 0.2f);
    gs_hypotheses_add(all, &draft, -0.6f, 0.3f, 0.3f);
    gs_hypotheses_add(all, &draft, -2.5f, 2.5f, 0.1f);
    draft = gs_hypothesis_draft(books->rows + GS_OWNER_CLOCK, GS_CAUSE_SUPPLY_CLOCK, 0, 0);
    for (int shift = -1; shift <= 1; shift += 2) {
        for (int64_t t = 0; t < books->steps; t++)
            values[t] =
                books->metered[gs_clamp(t + shift, 0, books->steps - 1)] - books->metered[t];
        gs_hypothesis_set_column(all, &draft, values);
        gs_hypotheses_add(all, &draft, 0.08f, 0.08f, 0.3f);
        gs_hypotheses_add(all, &draft, 0.8f, 0.3f, 0.2f);
    }
}

void gs_suppose_other_causes(gs_hypotheses *all, const gs_area *area, gs_level_change change) {
    GS_SCRATCH(scratch);
    float *values = GS_NEW(scratch, float, all->books->steps);
    suppose_guests(all, area, values);
    suppose_hooks(all, change, values);
    suppose_supply_faults(all, values);
}
