#include "src/balance/findings.h"

#include "src/base/numeric.h"
#include "src/features/arrays.h"

// The loss and a meter's use are compared over so many days on each side of its fall.
static const float days_compared = 56;

// A change in the loss is reported from so many standard errors on. It is the best of many dates.
static const float least_clarity = 5;

// A theft that seems to have ended has, with about this probability, only lessened or paused.
static const double only_lessened = 0.2;

static const double most_log_odds = 40;

static double counted_sum(const gs_books *books, const float *values) {
    double sum = 0;
    for (int64_t t = 0; t < books->steps; t++)
        sum += books->counted[t] * values[t];
    return sum;
}

static void give_series(const gs_books *books, const float *values, float *series) {
    for (int64_t t = 0; series && t < books->steps; t++)
        series[t] = books->counted[t] > 0 && values ? values[t] : NAN;
}

void gs_find_totals(const gs_books *books, gs_balance *result) {
    result->area = (gs_area_finding){.supplied_kwh = counted_sum(books, books->supplied),
                                     .metered_kwh = counted_sum(books, books->metered),
                                     .estimated_kwh = counted_sum(books, books->estimated),
                                     .technical_kwh = NAN,
                                     .steady_kwh = NAN,
                                     .unexplained_kwh = NAN,
                                     .uncertainty_kwh = NAN,
                                     .suspects_kwh = NAN,
                                     .hook_probability = NAN,
                                     .days = counted_sum(books, books->days),
                                     .change_kwh_a_day = NAN,
                                     .change = -1,
                                     .supply = gs_books_check_supply(books)};
    for (int64_t row = 0; row < books->rows; row++) {
        result->meters[row] = gs_no_finding();
        result->meters[row].read_kwh =
            gs_array_dot(gs_books_use(books, row), books->counted, books->steps);
    }
    give_series(books, books->metered, result->metered);
    give_series(books, NULL, result->technical);
    give_series(books, NULL, result->hidden);
}

// One owner's hypotheses together.
typedef struct {
    double stealing, kwh;  // the second is weighted by probability
    double lasting, ended; // the two parts of `stealing`
    double other, other_coefficient;
    double best_probability;
    const gs_hypothesis *best; // of those in which it steals
} owner_sums;

// Errors in a column draw its coefficient towards zero. So where the column is a rough guess, and
// the meter's own fall gives a second figure, the two have equal say.
static double size_of(const gs_hypothesis *item, double coefficient) {
    const bool rough = item->hiding == GS_HIDES_VARYING_SHARE && item->onset > 0;
    return rough && coefficient < item->mean ? (coefficient + item->mean) / 2 : coefficient;
}

static owner_sums *sum_by_owner(gs_pool *pool, const gs_hypotheses *all,
                                const gs_posterior *posterior) {
    owner_sums *owners = GS_NEW(pool, owner_sums, all->books->rows + GS_OTHER_OWNERS);
    double of_column = 0;
    for (int64_t h = 0; h < all->count; h++) {
        const gs_hypothesis *item = &all->items[h];
        const double probability = posterior->probability[h];
        owner_sums *owner = &owners[item->owner];
        if (!gs_is_theft(item)) {
            owner->other += probability;
            owner->other_coefficient += probability * posterior->coefficient[h];
            continue;
        }
        owner->stealing += probability;
        const double goes_on = item->end < 0 ? 1 : only_lessened;
        owner->lasting += goes_on * probability;
        owner->ended += (1 - goes_on) * probability;
        owner->kwh += probability * size_of(item, posterior->coefficient[h]) * item->kwh /
                      gs_with_line_loss(all->priors);
        of_column = probability + (h && item[-1].column == item->column ? of_column : 0);
        if (of_column > owner->best_probability)
            owner->best_probability = of_column, owner->best = item;
    }
    return owners;
}

static float log_odds_of(double probability, double otherwise) {
    const double log_odds = log(probability + 1e-300) - log(otherwise + 1e-300);
    return (float)fmax(-most_log_odds, fmin(most_log_odds, log_odds));
}

static float sum_between(const gs_books *books, const float *values, int64_t first, int64_t end) {
    return gs_array_dot(values + first, books->counted + first, end - first);
}

static void compare_at_fall(const gs_books *books, const float *use, const float *unexplained,
                            gs_meter_finding *meter) {
    const int64_t reach = gs_max(2, (int64_t)(days_compared / books->days[0])), at = meter->fall;
    const int64_t first = gs_max(0, at - reach), end = gs_min(books->steps, at + reach);
    const float days_before = sum_between(books, books->days, first, at);
    const float days_after = sum_between(books, books->days, at, end);
    // The supply gives the season, since a theft does not change it.
    const float level = gs_ratio(sum_between(books, use, first, at),
                                 sum_between(books, books->supplied, first, at));
    const float expected = level * sum_between(books, books->supplied, at, end);
    meter->fall_kwh_a_day = gs_ratio(expected - sum_between(books, use, at, end), days_after);
    meter->loss_rise_kwh_a_day = gs_ratio(sum_between(books, unexplained, at, end), days_after) -
                                 gs_ratio(sum_between(books, unexplained, first, at), days_before);
}

static void describe_theft(const gs_books *books, const float *use, const owner_sums *sums,
                           gs_meter_finding *meter) {
    meter->hiding = (int32_t)sums->best->hiding;
    meter->onset = sums->best->onset;
    meter->end = sums->best->end;
    meter->hidden_kwh = (float)fmax(0, sums->kwh / sums->stealing);
    const int64_t first = gs_max(0, meter->onset), end = meter->end < 0 ? books->steps : meter->end;
    const float read = fmaxf(0, sum_between(books, use, first, end));
    meter->hidden_share = gs_ratio(meter->hidden_kwh, meter->hidden_kwh + read);
    if (meter->hidden_share > 0.97f)
        meter->hiding = GS_HIDES_EVERYTHING;
    meter->hidden_kwh_a_day =
        gs_ratio(meter->hidden_kwh, sum_between(books, books->days, first, end));
}

static void judge_supply(const owner_sums *others, const gs_noise *noise, gs_area_finding *area) {
    const owner_sums *gain = &others[GS_OWNER_GAIN];
    if (area->supplied_kwh > 0 &&
        area->metered_kwh + area->misfiled_kwh > 1.005 * area->supplied_kwh)
        area->supply = GS_SUPPLY_TOO_LOW;
    else if (gain->other > 0.5 && gain->other_coefficient > 0.3 * gain->other &&
             gs_noise_size(noise) < 0.03)
        area->supply = GS_SUPPLY_TOO_HIGH;
    else if (others[GS_OWNER_CLOCK].other_coefficient > 0.5)
        area->supply = GS_SUPPLY_SHIFTED;
    else if (gain->other_coefficient > 0)
        area->hook_probability = fmin(1, area->hook_probability + gain->other);
}

// Returns the unexplained loss at each step.
static float *split_loss(gs_pool *pool, const gs_hypotheses *all, const gs_posterior *posterior,
                         double steady_share, gs_balance *result) {
    const gs_books *books = all->books;
    gs_area_finding *area = &result->area;
    float *technical = GS_NEW(pool, float, books->steps);
    float *misjudged = GS_NEW(pool, float, books->steps);
    for (int32_t k = 0; k < GS_LOSS_TERMS + books->long_gap_count; k++)
        gs_regression_accumulate(all->fit, all->fit->terms[k].column, posterior->fixed_mean[k],
                                 k < GS_LOSS_TERMS ? technical : misjudged);
    const double load = (double)books->mean_supply * (double)books->counted_steps;
    const double correction = counted_sum(books, misjudged);
    area->metered_kwh += correction;
    area->estimated_kwh += correction;
    area->technical_kwh = fmax(0, posterior->fixed_mean[GS_LOSS_LEVEL] + steady_share) * load;
    area->steady_kwh = fmin(area->technical_kwh,
                            fmax(0, posterior->fixed_mean[GS_LOSS_STEADY] + steady_share) * load);
    area->unexplained_kwh = area->supplied_kwh - area->metered_kwh - area->technical_kwh;
    area->uncertainty_kwh = sqrt(posterior->fixed_variance[GS_LOSS_LEVEL]) * load;
    float *unexplained = GS_NEW(pool, float, books->steps);
    for (int64_t t = 0; t < books->steps; t++) {
        technical[t] += (float)steady_share * books->mean_supply;
        unexplained[t] = books->loss[t] - misjudged[t] - technical[t];
        misjudged[t] += books->metered[t];
    }
    give_series(books, misjudged, result->metered);
    give_series(books, technical, result->technical);
    return unexplained;
}

// Adds `sign` times what the hypotheses that pass a test are expected to explain.
static void add_expected(const gs_hypotheses *all, const gs_posterior *posterior,
                         bool (*test)(const gs_hypothesis *), double sign, float *series) {
    for (int64_t h = 0; h < all->count; h++)
        if (posterior->probability[h] > 2e-3 && test(&all->items[h]))
            gs_regression_accumulate(all->fit, all->items[h].column,
                                     sign * posterior->probability[h] * posterior->coefficient[h],
                                     series);
}

static void give_hidden(const gs_hypotheses *all, const gs_posterior *posterior, float *series) {
    GS_SCRATCH(scratch);
    float *hidden = GS_NEW(scratch, float, all->books->steps);
    add_expected(all, posterior, gs_is_theft, 1, hidden);
    give_series(all->books, hidden, series);
}

// The steady load is left out, since it counts as technical loss.
static bool has_no_date(const gs_hypothesis *hypothesis) {
    return hypothesis->onset < 0 && hypothesis->end < 0 &&
           hypothesis->cause != GS_CAUSE_STEADY_LOAD;
}

void gs_find_causes(const gs_hypotheses *all, const gs_posterior *posterior, const int32_t *falls,
                    gs_balance *result) {
    GS_SCRATCH(scratch);
    const gs_books *books = all->books;
    const owner_sums *owners = sum_by_owner(scratch, all, posterior),
                     *others = owners + books->rows;
    gs_area_finding *area = &result->area;
    float *unexplained =
        split_loss(scratch, all, posterior, others[GS_OWNER_STEADY_LOAD].other_coefficient, result);
    // What has always been lost follows the seasons, which is no change.
    add_expected(all, posterior, has_no_date, -1, unexplained);
    const gs_level_change change = gs_books_find_change(books, unexplained);
    if (change.clarity > least_clarity)
        area->change = (int32_t)change.step, area->change_kwh_a_day = change.size;
    area->hook_probability = others[GS_OWNER_HOOK].other;
    area->suspects_kwh = 0;
    for (int64_t row = 0; row < books->rows; row++) {
        const owner_sums *sums = &owners[row];
        gs_meter_finding *meter = &result->meters[row];
        meter->log_odds = log_odds_of(sums->stealing, posterior->none[row] + sums->other);
        meter->lasting_log_odds =
            log_odds_of(sums->lasting, posterior->none[row] + sums->other + sums->ended);
        meter->misfiled_log_odds = log_odds_of(sums->other, posterior->none[row] + sums->stealing);
        if (row >= books->meters)
            continue;
        meter->misfiled_log_odds += (float)log(GS_UNPLACED_SHARE);
        area->suspects_kwh += sums->kwh;
        area->misfiled_kwh -= gs_is_misfiled(meter) ? meter->read_kwh : 0;
        if (sums->best)
            describe_theft(books, gs_books_use(books, row), sums, meter);
        meter->fall = meter->onset > 0 ? meter->onset : falls[row];
        if (meter->fall > 0)
            compare_at_fall(books, gs_books_use(books, row), unexplained, meter);
    }
    area->unexplained_kwh -= area->misfiled_kwh;
    judge_supply(others, all->fit->noise, area);
    if (result->hidden)
        give_hidden(all, posterior, result->hidden);
}

void gs_tally_area(const gs_hypotheses *all, const gs_posterior *posterior, gs_tally *tally) {
    for (int64_t h = 0; h < all->count; h++) {
        const gs_hypothesis *item = &all->items[h];
        if (item->cause != GS_CAUSE_GUEST)
            gs_tally_cause(tally, item->cause, item->grade, posterior->probability[h],
                           item->weight * posterior->none[item->owner]);
    }
    for (int cause = 0; cause < GS_CAUSES; cause++)
        for (int grade = 0; grade < GS_GRADES; grade++)
            gs_tally_cause(tally, cause, grade, 0, all->passed_over[cause][grade]);
    gs_tally_loss(tally, posterior->fixed_mean, posterior->fixed_variance,
                  gs_noise_size(all->fit->noise));
}
