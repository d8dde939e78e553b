// The loss at each step is the sum of technical loss, of what some meters hide, and of noise. The
// noise and the set of thieves each depend on the other, so they are fitted in turns. The first fit
// of the noise takes all that is not technical for noise, so a meter enters only if it matches the
// loss better than a drifting series would by chance.
#include "src/balance/balance.h"

#include "src/balance/excess_noise.h"
#include "src/balance/findings.h"
#include "src/balance/residual_search.h"
#include "src/balance/tampering.h"
#include "src/base/numeric.h"
#include "src/features/arrays.h"

#include <string.h>

// A sweep of the sampler costs more in a large area, which therefore gets fewer.
enum { MOST_SWEEPS = 14, LEAST_SWEEPS = 6, METER_SWEEPS = 12000 };

enum { MOST_ROUNDS = 3 };

typedef struct {
    gs_books books;
    gs_noise noise;
    gs_regression fit;
    gs_hypotheses all;
    float *residuals;
} area_work;

static void restart(area_work *work) {
    gs_regression_restart(&work->fit, work->books.loss,
                          GS_MOST_FIXED_TERMS + gs_selection_room(&work->books));
}

static void fit_noise(area_work *work) {
    const double used_up = gs_regression_residuals(&work->fit, work->books.loss, work->residuals);
    GS_SCRATCH(scratch);
    float *unsure = GS_NEW(scratch, float, work->books.steps);
    for (int32_t k = 0; k < work->fit.count; k++) {
        const gs_term term = work->fit.terms[k];
        if (term.tag >= 0 && gs_is_noisy(&work->all.items[term.tag]))
            gs_regression_accumulate(&work->fit, term.column, work->fit.coefficient[k], unsure);
    }
    gs_noise_fit(&work->noise, &work->books, work->residuals, unsure, used_up);
}

static void scale_to_length(float *values, int64_t count, float length) {
    const float squares = gs_array_dot(values, values, count);
    const float scale = squares > 1e-30f && isfinite(squares) ? length / sqrtf(squares) : 0;
    for (int64_t t = 0; t < count; t++)
        values[t] = scale > 0 ? values[t] * scale : 0;
}

static void take_probe(area_work *work, float *probe) {
    GS_SCRATCH(scratch);
    const int64_t steps = work->books.steps;
    gs_regression_residuals(&work->fit, work->books.loss, probe);
    double *series = GS_NEW(scratch, double, steps);
    for (int64_t t = 0; t < steps; t++)
        series[t] = probe[t];
    gs_noise_divide(&work->noise, series);
    for (int64_t t = 0; t < steps; t++)
        probe[t] = (float)(series[t] * work->books.mean_supply);
    scale_to_length(probe, steps, sqrtf((float)steps));
}

static void fit_technical_loss(area_work *work) {
    gs_term terms[GS_MOST_FIXED_TERMS];
    const int32_t count = gs_fixed_terms(&work->all, terms);
    restart(work);
    for (int32_t k = 0; k < count; k++)
        gs_regression_enter(&work->fit, terms[k]);
    fit_noise(work);
    restart(work);
    fit_noise(work);
}

// Returns whether the thieves have changed.
static bool select_thieves(area_work *work) {
    restart(work);
    gs_weigh_excess_noise(&work->all);
    gs_measure_inflation(&work->all);
    if (!gs_select_greedily(&work->all))
        return false;
    // The thieves that are now in the fit may be what made innocent meters match.
    const float before = work->all.inflation[0];
    gs_measure_inflation(&work->all);
    if (work->all.inflation[0] < 0.8f * before)
        gs_select_greedily(&work->all);
    return true;
}

// Fits the thieves and the noise in turns, as long as that lowers the noise below a share of what
// it was. Returns whether the noise was fitted last, which leaves the regression stale.
static bool alternate_fits(area_work *work, double share) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (!select_thieves(work))
            return false;
        const double before = gs_noise_size(&work->noise);
        fit_noise(work);
        if (gs_noise_size(&work->noise) > share * before)
            break;
    }
    return true;
}

void gs_balance_area(const gs_area *area, const gs_priors *priors, gs_fit_effort effort,
                     gs_balance *result) {
    GS_SCRATCH(scratch);
    const int64_t steps = area->calendar.steps;
    area_work work = {gs_books_open(scratch, area), .residuals = GS_NEW(scratch, float, steps)};
    gs_find_totals(&work.books, result);
    if (result->probes)
        memset(result->probes, 0, GS_PROBES * steps * sizeof(float));
    if (result->area.supply != GS_SUPPLY_SOUND)
        return;
    work.noise = gs_noise_create(scratch, &work.books);
    work.fit = gs_regression_create(scratch, &work.noise);
    work.all = (gs_hypotheses){&work.books, priors, &work.fit};
    fit_technical_loss(&work);
    if (result->probes)
        take_probe(&work, result->probes);

    int32_t *falls = GS_NEW(scratch, int32_t, area->meters);
    gs_suppose_other_causes(&work.all, area, gs_books_find_change(&work.books, work.residuals));
    gs_suppose_tampering(&work.all, area, falls);
    bool stale = alternate_fits(&work, 0.5);
    if (effort == GS_FIT_FULLY) {
        gs_suppose_from_residuals(&work.all, area, work.residuals);
        stale = alternate_fits(&work, 0.7);
    }
    if (stale)
        select_thieves(&work);
    if (result->probes)
        take_probe(&work, result->probes + steps);

    const int sweeps = (int)gs_clamp(METER_SWEEPS / area->meters, LEAST_SWEEPS, MOST_SWEEPS);
    const gs_posterior posterior =
        gs_sample_posterior(scratch, &work.all, area->key, effort == GS_FIT_FULLY ? sweeps : 0);
    gs_find_causes(&work.all, &posterior, falls, result);
    if (result->tally && result->area.supply == GS_SUPPLY_SOUND)
        gs_tally_area(&work.all, &posterior, result->tally);
}

void gs_meter_signature(const gs_area *area, int64_t meter, float *signature) {
    GS_SCRATCH(scratch);
    const gs_books books = gs_books_open(scratch, area);
    const float *use = gs_books_use(&books, meter);
    const float slope = gs_fit_line(books.supplied, use, books.steps).slope;
    for (int64_t t = 0; t < books.steps; t++)
        signature[t] = use[t] - (isnan(slope) ? 0 : slope) * books.supplied[t];
    const float mean = gs_array_sum(signature, books.steps) / (float)books.steps;
    for (int64_t t = 0; t < books.steps; t++)
        signature[t] -= mean;
    scale_to_length(signature, books.steps, 1);
}
