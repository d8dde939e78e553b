#include "src/balance/priors.h"

#include <math.h>

// Together they make about 3% of ordinary households thieves.
const gs_priors gs_usual_priors = {
    .odds =
        {
            [GS_CAUSE_SHARE] = {2e-3f, 4e-3f, 4e-3f, 1e-3f, 2e-4f},
            [GS_CAUSE_VARYING] = {2e-4f, 1.5e-3f, 6e-3f, 0.015f, 0.04f},
            [GS_CAUSE_WILDLY_VARYING] = {1e-4f, 1e-3f, 4e-3f, 0.015f, 0.05f},
            [GS_CAUSE_SHARE_FROM] = {2e-4f, 1e-3f, 5e-3f, 0.03f, 0.15f},
            [GS_CAUSE_VARYING_FROM] = {1e-4f, 5e-4f, 2e-3f, 0.015f, 0.07f},
            [GS_CAUSE_WILDLY_VARYING_FROM] = {5e-5f, 2e-4f, 1e-3f, 7e-3f, 0.03f},
            [GS_CAUSE_AMOUNT_FROM] = {5e-5f, 2e-4f, 1e-3f, 5e-3f, 0.02f},
            [GS_CAUSE_SHORTFALL_FROM] = {1e-4f, 3e-4f, 2e-3f, 0.01f, 0.07f},
            [GS_CAUSE_SHARE_FROM_LOSS] = {3e-5f, 2e-4f, 1e-3f, 5e-3f, 0.02f},
            [GS_CAUSE_SHARE_UNTIL] = {2e-5f, 1e-4f, 5e-4f, 3e-3f, 0.015f},
            [GS_CAUSE_SHARE_BETWEEN] = {0, 5e-5f, 2e-4f, 1e-3f, 5e-3f},
            [GS_CAUSE_VARYING_UNTIL] = {0, 0, 1e-4f, 5e-4f, 3e-3f},
            [GS_CAUSE_MADE_UP] = {0.005f, 0.03f},
            [GS_CAUSE_CAP] = {1e-3f, 0.01f, 0.05f, 0.2f, 0.3f},
            [GS_CAUSE_ZEROS] = {2e-3f, 0.01f, 0.03f, 0.08f, 0.1f},
            [GS_CAUSE_DIPS] = {2e-4f, 5e-4f, 2e-3f, 0.01f, 0.03f},
            [GS_CAUSE_HOURS] = {2e-6f, 1e-5f, 1e-4f, 6e-4f, 3e-3f},
            [GS_CAUSE_HOURS_FROM] = {1e-6f, 3e-6f, 2e-5f, 2e-4f, 2e-3f},
            [GS_CAUSE_SILENT] = {0.5f},
            [GS_CAUSE_MISFILED] = {4e-3f},
            [GS_CAUSE_GUEST] = {1},
            [GS_CAUSE_HOOK] = {0.05f, 0.04f, 0.02f},
            [GS_CAUSE_STEADY_LOAD] = {0.05f},
            [GS_CAUSE_SUPPLY_GAIN] = {5e-3f},
            [GS_CAUSE_SUPPLY_CLOCK] = {0.01f},
        },
    .loss_mean = {0.045f, 0.015f, 0.003f},
    .loss_deviation = {0.02f, 0.012f, 0.006f},
    .noise = 0.006f,
    .noise_spread = 0.6f,
};

static const double unit = 0x1p-32;

// The usual priors weigh as much as so many finds of each cause, and so many areas.
static const double prior_finds = 1.5, prior_areas = 4;

static const double least_noise = 2e-4, bins_a_log = 32;

static int64_t in_units(double value) {
    return isfinite(value) ? (int64_t)(value / unit) : 0;
}

void gs_tally_cause(gs_tally *tally, gs_cause cause, int grade, double found, double absent) {
    tally->found[cause][grade] += in_units(found);
    tally->absent[cause][grade] += in_units(absent);
}

void gs_tally_loss(gs_tally *tally, const double *means, const double *variances, double noise) {
    const double bin = log(noise / least_noise) * bins_a_log;
    tally->noises[bin > 0 ? (int)fmin(bin, GS_NOISE_BINS - 1) : 0]++;
    tally->areas++;
    for (int i = 0; i < GS_LOSS_TERMS; i++) {
        // One odd area may not widen the prior of all.
        const double usual = gs_usual_priors.loss_mean[i];
        const double reach = 4 * gs_usual_priors.loss_deviation[i];
        const double excess = fmax(-reach, fmin(reach, means[i] - usual));
        tally->loss_sum[i] += in_units(excess);
        tally->loss_squares[i] += in_units(excess * excess + variances[i]);
    }
}

static double log_noise_quantile(const gs_tally *tally, double share) {
    double left = share * (double)tally->areas;
    int bin = 0;
    while (left > (double)tally->noises[bin])
        left -= (double)tally->noises[bin++];
    return log(least_noise) + (bin + left / (double)tally->noises[bin]) / bins_a_log;
}

// Thieves only add noise, so the quieter areas show what is usual. The two quantiles lie 1.28 and
// 0.25 standard deviations below the mean.
static void learn_noise(const gs_tally *tally, gs_priors *priors) {
    const double low = log_noise_quantile(tally, 0.1), middle = log_noise_quantile(tally, 0.4);
    const double spread = middle - low + 0.05;
    const double share = (double)tally->areas / ((double)tally->areas + prior_areas);
    priors->noise =
        (float)exp(share * (middle + 0.25 * spread) + (1 - share) * log((double)priors->noise));
    priors->noise_spread += (float)(share * (spread - priors->noise_spread));
}

gs_priors gs_priors_learn(const gs_tally *tally) {
    gs_priors priors = gs_usual_priors;
    for (int cause = 0; cause < GS_CAUSES; cause++) {
        for (int grade = 0; grade < GS_GRADES; grade++) {
            float *odds = &priors.odds[cause][grade];
            if (*odds > 0)
                *odds = (float)(((double)tally->found[cause][grade] * unit + prior_finds) /
                                ((double)tally->absent[cause][grade] * unit + prior_finds / *odds));
        }
    }
    const double areas = (double)tally->areas + prior_areas;
    for (int i = 0; i < GS_LOSS_TERMS; i++) {
        const double usual = priors.loss_deviation[i];
        const double shift = (double)tally->loss_sum[i] * unit / areas;
        const double squares = (double)tally->loss_squares[i] * unit + prior_areas * usual * usual;
        priors.loss_mean[i] += (float)shift;
        priors.loss_deviation[i] = (float)sqrt(squares / areas - shift * shift);
    }
    if (tally->areas)
        learn_noise(tally, &priors);
    return priors;
}
