// A Gibbs sampler over sets of hypotheses. The fit has a fixed number of slots, most of them empty.
// A sweep visits each slot, empties it, and fills it anew at random among all hypotheses and none,
// in proportion to their posterior odds given the other slots. So two meters that explain the same
// loss change places in one move, and share the probability. After each sweep every owner's exact
// probabilities given the other owners are added up, which is far steadier than counting slots.
#include "src/balance/selection.h"

#include "src/balance/excess_noise.h"
#include "src/base/numeric.h"
#include "src/base/random.h"
#include "src/base/vector_math.h"
#include "src/features/arrays.h"

#include <string.h>

static const float impossible = -1e30f;

// A hypothesis is false if its coefficient comes out below this share of its prior mean. So a meter
// that is a few percent off, or reads too much, is no thief however exact the data.
static const float least_size = 0.3f;

typedef struct {
    const gs_hypotheses *all;
    gs_regression *fit;
    int32_t count, owners, fixed, slots;
    // Of each hypothesis, in order of owner. `first` is each owner's first.
    int32_t *index, *column, *owner, *first;
    float *mean, *variance, *prior, *information, *score, *log_odds, *coefficient, *odds;
    // Excess noise needs only one cause. So these priors hold while no noisy hypothesis is in the
    // fit, and `prior` after that.
    float *prior_if_alone;
    float *trust;     // in the evidence: one over the inflation
    float tail;       // a log Bayes factor beyond this grows ever more slowly
    bool weighed;     // the arrays are those of the fit as it is
    float top, total; // the odds are relative to the log-odds `top`
} selection;

int32_t gs_selection_room(const gs_books *books) {
    return (int32_t)gs_min(12 + books->rows / 4, 256);
}

static bool has_step(const gs_hypothesis *item) {
    return item->onset >= 0 || item->end >= 0;
}

// The variance of scores that are normal but for a few large ones, less its standard error.
static float inflation_of(const float *squares, int64_t count) {
    float variance = 1;
    for (int round = 0; round < 6 && count; round++) {
        float sum = 0;
        for (int64_t i = 0; i < count; i++)
            sum += fminf(squares[i], 5 * variance);
        variance = fmaxf(1, sum / (0.955f * (float)count));
    }
    return count < 4 ? 1 : fmaxf(1, variance / (1 + sqrtf(2 / (float)count)));
}

void gs_measure_inflation(gs_hypotheses *all) {
    GS_SCRATCH(scratch);
    const gs_regression *fit = all->fit;
    bool *included = GS_NEW(scratch, bool, all->books->rows + GS_OTHER_OWNERS);
    for (int32_t k = 0; k < fit->count; k++)
        if (fit->terms[k].tag >= 0)
            included[all->items[fit->terms[k].tag].owner] = true;
    float *squares[] = {GS_NEW(scratch, float, all->count), GS_NEW(scratch, float, all->count)};
    int64_t counts[2] = {0};
    for (const gs_hypothesis *item = all->items; item < all->items + all->count; item++) {
        const double score = fit->score[item->column], information = fit->information[item->column];
        if ((item->cause == GS_CAUSE_MISFILED || item->cause == GS_CAUSE_SHARE_FROM) &&
            !included[item->owner] && information > 1e-3)
            squares[has_step(item)][counts[has_step(item)]++] =
                (float)(score * score / information);
    }
    all->inflation[0] = inflation_of(squares[0], counts[0]);
    all->inflation[1] = fmaxf(all->inflation[0], inflation_of(squares[1], counts[1]));
}

static selection selection_create(gs_pool *pool, const gs_hypotheses *all) {
    const int32_t count = (int32_t)all->count, owners = (int32_t)all->books->rows + GS_OTHER_OWNERS;
    selection s = {all, all->fit, count, owners, .slots = gs_selection_room(all->books)};
    // Where the noise is not as modelled, chance matches also have heavier tails, like Student's.
    const float excess = all->noise_ratio * all->noise_ratio - 1.5f;
    s.tail = fminf(4 + 20 / (all->inflation[0] - 0.98f), 8 + 20 / fmaxf(0.02f, excess));
    while (s.fixed < s.fit->count && s.fit->terms[s.fixed].tag < 0)
        s.fixed++;
    int32_t **numbers[] = {&s.index, &s.column, &s.owner};
    for (int i = 0; i < GS_COUNT(numbers); i++)
        *numbers[i] = gs_alloc_unset(pool, count, sizeof(int32_t));
    float **arrays[] = {&s.mean,     &s.variance,    &s.prior, &s.information, &s.score,
                        &s.log_odds, &s.coefficient, &s.odds,  &s.trust,       &s.prior_if_alone};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = gs_alloc_unset(pool, count, sizeof(float));
    s.first = GS_NEW(pool, int32_t, owners + 2);
    for (int32_t h = 0; h < count; h++)
        s.first[all->items[h].owner + 2]++;
    for (int32_t owner = 0; owner < owners; owner++)
        s.first[owner + 2] += s.first[owner + 1];
    for (int32_t h = 0; h < count; h++) {
        const gs_hypothesis *item = &all->items[h];
        const int32_t i = s.first[item->owner + 1]++;
        s.index[i] = h;
        s.column[i] = item->column;
        s.owner[i] = item->owner;
        s.mean[i] = item->mean;
        s.variance[i] = item->deviation * item->deviation;
        s.prior[i] = item->log_odds + fminf(0, item->noise_log_odds);
        s.prior_if_alone[i] = item->log_odds + item->noise_log_odds;
        s.trust[i] = 1 / all->inflation[has_step(item)];
    }
    return s;
}

// The priors given the terms in the fit, but for the one at a position, which may be -1.
static const float *priors_beside(const selection *s, int32_t left_out) {
    for (int32_t position = s->fixed; position < s->fit->count; position++)
        if (position != left_out && gs_is_noisy(&s->all->items[s->fit->terms[position].tag]))
            return s->prior;
    return s->prior_if_alone;
}

GS_VECTORISED static void find_log_odds(const selection *s, const float *priors, int32_t first,
                                        int32_t end) {
    const float *means = s->mean, *variances = s->variance;
    const float *informations = s->information, *scores = s->score, *trusts = s->trust;
    float *log_odds = s->log_odds, *coefficients = s->coefficient;
    const float tail = s->tail, per_tail = 1 / tail;
#pragma GCC ivdep
    for (int32_t i = first; i < end; i++) {
        const float mean = means[i], variance = variances[i], score = scores[i] * trusts[i];
        const float information = informations[i] > 0 ? informations[i] * trusts[i] : 0;
        const float spread = 1 + variance * information, shrink = 1 / spread;
        const float coefficient = (mean + variance * score) * shrink;
        const float gain = coefficient * score + mean * (score - mean * information) * shrink;
        const float factor = 0.5f * (gain - gs_log(spread));
        const float value =
            priors[i] + (factor > 0 ? tail * gs_log(1 + factor * per_tail) : factor);
        const bool sound = (coefficient * mean > least_size * mean * mean) & (fabsf(value) < 1e29f);
        coefficients[i] = sound ? coefficient : 0;
        log_odds[i] = sound ? value : impossible;
    }
}

GS_VECTORISED static void find_odds(const selection *s, int32_t first, int32_t end, float top) {
    const float *log_odds = s->log_odds;
    float *odds = s->odds;
    // The lower limit keeps later products away from the slow denormal numbers.
    for (int32_t i = first; i < end; i++)
        odds[i] = log_odds[i] - top > -60 ? gs_exp(log_odds[i] - top) : 0;
}

static int32_t owner_at(const selection *s, int32_t position) {
    return s->all->items[s->fit->terms[position].tag].owner;
}

// The odds of adding each hypothesis to the fit as it is.
static void weigh(selection *s) {
    if (s->weighed)
        return;
    for (int32_t i = 0; i < s->count; i++) {
        s->information[i] = (float)s->fit->information[s->column[i]];
        s->score[i] = (float)s->fit->score[s->column[i]];
    }
    find_log_odds(s, priors_beside(s, -1), 0, s->count);
    for (int32_t position = s->fixed; position < s->fit->count; position++) {
        const int32_t owner = owner_at(s, position);
        for (int32_t i = s->first[owner]; i < s->first[owner + 1]; i++)
            s->log_odds[i] = impossible;
    }
    float least;
    gs_array_range(s->log_odds, s->count, &least, &s->top);
    s->top = fmaxf(s->top, 0);
    find_odds(s, 0, s->count, s->top);
    s->total = gs_array_sum(s->odds, s->count);
    s->weighed = true;
}

static void add_term(selection *s, int32_t i) {
    gs_regression_enter(s->fit, (gs_term){s->column[i], s->index[i], s->mean[i], s->variance[i]});
    s->weighed = false;
}

static void remove_term(selection *s, int32_t tag) {
    int32_t position = s->fixed;
    while (s->fit->terms[position].tag != tag)
        position++;
    gs_regression_leave(s->fit, position);
    s->weighed = false;
}

static int32_t free_slots(const selection *s) {
    return s->slots - (s->fit->count - s->fixed);
}

// Returns the tag of the hypothesis, or -1 if none is more probable than not.
static int32_t add_best(selection *s) {
    weigh(s);
    if (!(s->top > 0) || !free_slots(s))
        return -1;
    int32_t i = 0;
    while (s->log_odds[i] != s->top)
        i++;
    add_term(s, i);
    return s->index[i];
}

// The same for any order of the slots, and for any size that a column is given.
static uint64_t hash_columns(const selection *s) {
    uint64_t sum = 0;
    for (int32_t position = s->fixed; position < s->fit->count; position++)
        sum += gs_draw(0, (uint64_t)s->fit->terms[position].column);
    return sum;
}

bool gs_select_greedily(const gs_hypotheses *all) {
    GS_SCRATCH(scratch);
    selection s = selection_create(scratch, all);
    int32_t *tags = GS_NEW(scratch, int32_t, s.slots);
    const uint64_t before = hash_columns(&s);
    for (int round = 0, changed = 1; round < 3 && changed; round++) {
        while (add_best(&s) >= 0)
            continue;
        const int32_t included = s.fit->count - s.fixed;
        for (int32_t k = 0; k < included; k++)
            tags[k] = s.fit->terms[s.fixed + k].tag;
        changed = 0;
        for (int32_t k = 0; k < included; k++) {
            remove_term(&s, tags[k]);
            changed |= add_best(&s) != tags[k];
        }
    }
    return hash_columns(&s) != before;
}

// A set of k hypotheses can fill the slots in many ways, which the weight of an empty slot makes up
// for.
static int32_t add_at_random(selection *s, gs_rng *rng) {
    weigh(s);
    const double empty = free_slots(s) * exp(-(double)s->top);
    double draw = gs_uniform(gs_next(rng)) * (empty + s->total) - empty;
    int32_t chosen = -1;
    for (int32_t i = 0; i < s->count && draw >= 0; i++) {
        draw -= s->odds[i];
        chosen = s->odds[i] > 0 ? i : chosen;
    }
    if (chosen < 0)
        return -1;
    add_term(s, chosen);
    return s->index[chosen];
}

static void add_owner(const selection *s, int32_t owner, gs_posterior *sums) {
    const int32_t first = s->first[owner], end = s->first[owner + 1];
    double total = 0;
    for (int32_t i = first; i < end; i++)
        total += s->odds[i];
    const double none = exp(-fmin(s->top, 60)), scale = 1 / (none + total);
    sums->none[owner] += none * scale;
    for (int32_t i = first; i < end; i++) {
        sums->probability[s->index[i]] += s->odds[i] * scale;
        sums->coefficient[s->index[i]] += s->odds[i] * scale * s->coefficient[i];
    }
}

static void add_probabilities(selection *s, gs_posterior *sums) {
    weigh(s);
    const gs_regression *fit = s->fit;
    for (int32_t position = s->fixed; position < fit->count; position++) {
        const int32_t owner = owner_at(s, position);
        for (int32_t i = s->first[owner]; i < s->first[owner + 1]; i++) {
            double information, score;
            gs_regression_without(fit, position, s->column[i], &information, &score);
            s->information[i] = (float)information;
            s->score[i] = (float)score;
        }
        find_log_odds(s, priors_beside(s, position), s->first[owner], s->first[owner + 1]);
    }
    find_odds(s, 0, s->count, 0);
    for (int32_t owner = 0; owner < s->owners; owner++) {
        s->top = 0;
        for (int32_t i = s->first[owner]; i < s->first[owner + 1]; i++)
            s->top = s->log_odds[i] > s->top ? s->log_odds[i] : s->top;
        if (s->top > 0)
            find_odds(s, s->first[owner], s->first[owner + 1], s->top);
        add_owner(s, owner, sums);
    }
    s->weighed = false;
    for (int32_t k = 0; k < s->fixed; k++) {
        sums->fixed_mean[k] += fit->coefficient[k];
        sums->fixed_variance[k] +=
            fit->coefficient[k] * fit->coefficient[k] + fit->covariance[k * fit->capacity + k];
    }
}

static void take_means(const selection *s, int draws, gs_posterior *sums) {
    for (int32_t h = 0; h < s->count; h++) {
        sums->coefficient[h] /= sums->probability[h] > 0 ? sums->probability[h] : 1;
        sums->probability[h] /= draws;
    }
    for (int32_t owner = 0; owner < s->owners; owner++)
        sums->none[owner] /= draws;
    for (int32_t k = 0; k < s->fixed; k++) {
        const double mean = sums->fixed_mean[k] /= draws;
        sums->fixed_variance[k] = fmax(0, sums->fixed_variance[k] / draws - mean * mean);
    }
}

gs_posterior gs_sample_posterior(gs_pool *pool, const gs_hypotheses *all, uint64_t key,
                                 int sweeps) {
    GS_SCRATCH(scratch);
    selection s = selection_create(scratch, all);
    gs_posterior sums = {GS_NEW(pool, double, s.count), GS_NEW(pool, double, s.count),
                         GS_NEW(pool, double, s.owners)};
    gs_rng rng = {.stream = gs_stream(key, "area balance", 0)};
    int32_t *tags = GS_NEW(scratch, int32_t, s.slots);
    for (int32_t k = 0; k < s.slots; k++)
        tags[k] = s.fixed + k < s.fit->count ? s.fit->terms[s.fixed + k].tag : -1;
    if (!sweeps)
        add_probabilities(&s, &sums);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int32_t k = 0; k < s.slots; k++) {
            if (tags[k] >= 0)
                remove_term(&s, tags[k]);
            tags[k] = add_at_random(&s, &rng);
        }
        add_probabilities(&s, &sums);
    }
    take_means(&s, sweeps ? sweeps : 1, &sums);
    return sums;
}
