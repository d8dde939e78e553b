#include "src/balance/excess_noise.h"

#include "src/base/vector_math.h"

// The remainder over what is taken, for daily readings. Hours are about twice as hard to predict.
static const float remainders[GS_CAUSES] = {
    [GS_CAUSE_VARYING] = 0.4f,
    [GS_CAUSE_WILDLY_VARYING] = 0.35f,
    [GS_CAUSE_VARYING_FROM] = 0.4f,
    [GS_CAUSE_WILDLY_VARYING_FROM] = 0.35f,
    [GS_CAUSE_SHORTFALL_FROM] = 0.35f,
    [GS_CAUSE_AMOUNT_FROM] = 0.2f,
    [GS_CAUSE_VARYING_UNTIL] = 0.4f,
    [GS_CAUSE_MADE_UP] = 0.45f,
    [GS_CAUSE_CAP] = 0.5f,
    [GS_CAUSE_ZEROS] = 0.3f,
    [GS_CAUSE_DIPS] = 0.3f,
    [GS_CAUSE_SILENT] = 0.3f,
    [GS_CAUSE_HOOK] = 0.3f,
};

// The standard deviation of the logarithm of a remainder.
static const float remainder_spread = 0.45f;

// The density of the noise's logarithm where it has some other cause, such as a poor supply meter.
static const float other_causes = 0.04f;

bool gs_is_noisy(const gs_hypothesis *hypothesis) {
    return remainders[hypothesis->cause] > 0;
}

// Other causes can add noise, and seldom take it away.
static float density(float log_excess, float spread) {
    const float deviations = log_excess / spread;
    const float rest = other_causes * (deviations > 0 ? 1 : 1 / (1 + deviations * deviations));
    return 0.4f / spread * gs_exp(-0.5f * deviations * deviations) + rest;
}

void gs_weigh_excess_noise(gs_hypotheses *all) {
    const gs_books *books = all->books;
    const float spread = all->priors->noise_spread;
    all->noise_ratio = (float)gs_noise_size(all->fit->noise) / all->priors->noise;
    const float log_ratio = gs_log(all->noise_ratio), if_none = density(log_ratio, spread);
    const float per_kwh =
        (books->days[0] < 1 ? 2.0f : 1.0f) / (books->mean_supply * all->priors->noise);
    for (gs_hypothesis *item = all->items; item < all->items + all->count; item++) {
        if (!gs_is_noisy(item))
            continue;
        // A large hook feeds many households, whose chance partly cancels.
        const float share = item->mean * item->size / books->mean_supply;
        const float households = item->cause == GS_CAUSE_HOOK ? share * (float)books->meters : 1;
        const float remainder = remainders[item->cause] * item->mean * item->size * per_kwh;
        const float added = fminf(remainder * remainder / fmaxf(1, households), 1e12f);
        const float part = added / (1 + added), own_spread = part * remainder_spread;
        const float both = sqrtf((1 - part) * spread * spread + own_spread * own_spread);
        item->noise_log_odds =
            gs_log(density(log_ratio - 0.5f * gs_log(1 + added), both) / if_none);
    }
}
