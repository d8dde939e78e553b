#include "src/balance/tampering.h"

#include "src/balance/meter_work.h"
#include "src/base/numeric.h"
#include "src/base/vector_math.h"
#include "src/features/arrays.h"
#include "src/features/change_point.h"
#include "src/features/sorted_sample.h"

#include <string.h>

// With fewer meters, an area does not show what is usual in it.
enum { FEWEST_PEERS = 8 };

// A meter that shows a share k of the use hides (1 - k) / k times its reading. One that is filed
// under the wrong transformer adds its reading to a sum where it does not belong.
static void suppose_fixed_share(gs_meter_work *work) {
    static const float sizes[GS_GRADES][2] = {
        {0.25f, 0.1f}, {0.6f, 0.18f}, {1.3f, 0.4f}, {3, 1.1f}, {9, 5}};
    gs_hypothesis draft =
        gs_hypothesis_draft(work->view.row, GS_CAUSE_SHARE, 0, GS_HIDES_FIXED_SHARE);
    gs_set_column_to_use(work, &draft);
    for (; draft.grade < GS_GRADES; draft.grade++)
        gs_hypotheses_add(work->all, &draft, sizes[draft.grade][0], sizes[draft.grade][1], 1);
    draft.cause = GS_CAUSE_MISFILED, draft.grade = 0, draft.hiding = GS_HIDES_NOTHING;
    const float *read = gs_books_use(work->all->books, work->view.row);
    if (gs_array_count_below(read, work->steps, 0)) {
        memcpy(work->values, read, work->steps * sizeof *read);
        gs_hypothesis_set_column(work->all, &draft, work->values);
    }
    gs_hypotheses_add(work->all, &draft, -gs_with_line_loss(work->all->priors), 0.04f, 1);
}

// A share that varies. The standard deviation of its logarithm is so much of the meter's roughness,
// within limits.
typedef struct {
    float mean, of_roughness, least_spread, most_spread;
    float trust; // how much of the estimate's ups and downs is real
} varying_share;

enum { SLIGHT, MILD, MARKED, WILD };
static const varying_share shares[] = {[SLIGHT] = {0.5f, 0.55f, 0.1f, 0.21f, 1},
                                       [MILD] = {0.5f, 0.72f, 0.14f, 0.31f, 0.9f},
                                       [MARKED] = {0.5f, 0.86f, 0.18f, 0.42f, 0.8f},
                                       [WILD] = {0.45f, 0.93f, 0.5f, 0.75f, 0.6f}};

// A reading that is surprisingly high probably had a large share, and hides less. So the part of
// the surprise that the share accounts for is taken out, which leaves an estimate of the use. A
// very large surprise is the customer's own doing.
GS_VECTORISED static void set_varying_column(gs_meter_work *work, gs_hypothesis *draft,
                                             varying_share share) {
    const float *use = work->view.use, *surprise = work->surprise;
    const float spread =
        fmaxf(share.least_spread, fminf(share.most_spread, share.of_roughness * work->roughness));
    const float ratio = spread / work->roughness, limit = 2 * fmaxf(work->roughness, spread);
    const float part = fminf(0.85f, ratio * ratio);
    float *values = work->values;
    for (int64_t t = 0; t < work->steps; t++) {
        const float bounded = surprise[t] > limit    ? limit
                              : surprise[t] < -limit ? -limit
                                                     : surprise[t];
        values[t] = use[t] * gs_exp(-part * bounded);
    }
    const int64_t first = gs_max(0, draft->onset);
    const int64_t count = (draft->end < 0 ? work->steps : draft->end) - first;
    const float *shape = work->all->books->shape, read = gs_array_sum(use + first, count);
    const float scale = read / (gs_array_sum(values + first, count) + 1e-20f);
    const float level = (1 - share.trust) * read / gs_array_sum(shape + first, count);
    const float per_hidden = share.trust / (1 - share.mean);
    for (int64_t t = first; t < work->steps; t++)
        values[t] = (scale * values[t] - share.mean * use[t]) * per_hidden + level * shape[t];
    gs_hypothesis_set_column(work->all, draft, values);
}

static void suppose_varying_share(gs_meter_work *work) {
    gs_hypothesis draft =
        gs_hypothesis_draft(work->view.row, GS_CAUSE_VARYING, 0, GS_HIDES_VARYING_SHARE);
    draft.weight = 1.0f / WILD;
    for (int i = 0; i < WILD; i++) {
        set_varying_column(work, &draft, shares[i]);
        gs_hypotheses_add_broadly(work->all, &draft, 1);
    }
    draft.weight = 1;
    if (work->roughness < 0.33f)
        return;
    draft.cause = GS_CAUSE_WILDLY_VARYING;
    set_varying_column(work, &draft, shares[WILD]);
    gs_hypotheses_add_broadly(work->all, &draft, 1.2f);
}

// The mean square of the change over so many steps.
static float mean_move(const gs_meter_work *work, int64_t lag) {
    const float *values = work->view.relative;
    const int64_t count = work->steps - lag;
    return (gs_array_dot(values, values, count) + gs_array_dot(values + lag, values + lag, count) -
            2 * gs_array_dot(values, values + lag, count)) /
           (float)count;
}

// A household has quiet spells and a few large surprises. A share that varies leaves no spell
// quiet, makes the surprises more alike in size, and makes use change as much in one step as in
// several. This measure grows with all three.
GS_VECTORISED static float restlessness_of(const gs_meter_work *work) {
    enum { SPELL = 14 };
    const int64_t spells = gs_min(work->steps / SPELL, GS_SAMPLE_SIZE);
    if (spells < 3)
        return work->roughness;
    float *squares = work->view.room, means[GS_SAMPLE_SIZE];
    for (int64_t t = 0; t < work->steps; t++)
        squares[t] = work->surprise[t] * work->surprise[t];
    for (int64_t i = 0; i < spells; i++)
        means[i] =
            gs_array_sum(squares + gs_even_start(work->steps - SPELL, spells - 1, i), SPELL) /
            SPELL;
    gs_sorted_sample sample;
    gs_sort_sample(means, spells, &sample);
    const int quietest = (sample.count + 7) / 8;
    const float quiet = gs_array_sum(sample.values, quietest) / (float)quietest;
    const float sum = gs_array_sum(squares, work->steps) + 1e-6f;
    const float kurtosis =
        gs_array_dot(squares, squares, work->steps) * (float)work->steps / (sum * sum);
    const float whiteness = (mean_move(work, 1) + 1e-6f) / (mean_move(work, 3) + 1e-6f);
    return sqrtf(quiet * 3 / fmaxf(kurtosis, 2)) * whiteness;
}

// How restless a household is depends on the step and the country, so it is compared with its area.
static void grade_varying_shares(gs_hypotheses *all, const float *restlessness, float *room) {
    const int64_t count = gs_copy_observed(restlessness, all->books->meters, room);
    gs_sorted_sample sample;
    gs_sort_sample(room, count, &sample);
    const float usual = count < FEWEST_PEERS ? (all->books->days[0] < 1 ? 0.2f : 0.11f)
                                             : gs_quantile(&sample, 0.5f);
    for (gs_hypothesis *item = all->items; item < all->items + all->count; item++) {
        if (item->cause != GS_CAUSE_VARYING && item->cause != GS_CAUSE_WILDLY_VARYING)
            continue;
        const float scale = item->cause == GS_CAUSE_VARYING ? usual : 1.5f * usual;
        gs_hypothesis_set_grade(all, item,
                                gs_grade_of(restlessness[item->owner] / (scale + 1e-3f),
                                            (gs_grade_limits){1.1f, 1.35f, 1.6f, 1.9f}));
    }
}

// Levels of use have heavy tails, so this is Student's distribution with 6 degrees of freedom.
static float level_density(float deviations) {
    const float base = 1 + deviations * deviations / 6;
    return 1 / (base * base * base * sqrtf(base));
}

// Theft takes a meter below its neighbours. So a hypothesis gains if the use that it implies is
// more usual in the area than the reading is. `levels` are logarithms of the kWh read.
static void weigh_levels(gs_hypotheses *all, const float *levels, float *room) {
    const float most_gain = 3, least_spread = 0.4f;
    const int64_t count = gs_copy_observed(levels, all->books->meters, room);
    if (count < FEWEST_PEERS)
        return;
    gs_sorted_sample sample;
    gs_sort_sample(room, count, &sample);
    const float usual = gs_quantile(&sample, 0.5f);
    const float spread =
        fmaxf(least_spread, (gs_quantile(&sample, 0.85f) - gs_quantile(&sample, 0.15f)) / 2);
    for (gs_hypothesis *item = all->items; item < all->items + all->count; item++) {
        if (!gs_is_theft(item) || !(item->kwh > 0))
            continue;
        const float read = levels[item->owner];
        const float used = gs_log(gs_exp(read) + item->mean * item->kwh);
        item->weight *= fminf(most_gain, level_density((used - usual) / spread) /
                                             level_density((read - usual) / spread));
        gs_hypothesis_set_grade(all, item, item->grade);
    }
}

// What the meter would have read at its earlier level and hours, less what it did read. That covers
// a meter that stops, or whose readings no longer follow the use at all.
GS_VECTORISED static void suppose_shortfall(gs_meter_work *work, gs_hypothesis draft) {
    const gs_books *books = work->all->books;
    const int64_t cycle = draft.onset >= 2 * books->cycle ? books->cycle : 1, onset = draft.onset;
    const float *use = work->view.use;
    float *used = work->view.room, *shapes = used + cycle;
    memset(used, 0, 2 * cycle * sizeof *used);
    const int64_t first = onset - gs_min(onset, 3 * work->view.reach) / cycle * cycle;
    for (int64_t start = first; start < onset; start += cycle) {
        for (int64_t phase = 0; phase < cycle; phase++) {
            used[phase] += use[start + phase];
            shapes[phase] += books->shape[start + phase];
        }
    }
    for (int64_t start = onset; start < work->steps; start += cycle) {
        for (int64_t phase = 0; phase < gs_min(cycle, work->steps - start); phase++) {
            const int64_t t = start + phase;
            work->values[t] = used[phase] / shapes[phase] * books->shape[t] - use[t];
        }
    }
    draft.cause = GS_CAUSE_SHORTFALL_FROM;
    gs_hypothesis_set_column(work->all, &draft, work->values);

    if (draft.kwh > 0)
        gs_hypotheses_add(work->all, &draft, 1, 0.3f, 1);
}

// An appliance that is wired in before the meter takes the same amount off every reading.
static void suppose_steady_amount(gs_meter_work *work, gs_hypothesis draft, gs_own_change change) {
    const int64_t later = work->steps - draft.onset;
    const float after = gs_array_sum(work->view.use + draft.onset, later) / (float)later;
    const float before =
        (work->view.mean * (float)work->steps - after * (float)later) / (float)draft.onset;
    for (int64_t t = 0; t < work->steps; t++)
        work->values[t] = before * (1 - gs_exp(-change.size));
    draft.cause = GS_CAUSE_AMOUNT_FROM;
    gs_hypothesis_set_column(work->all, &draft, work->values);
    gs_hypotheses_add(work->all, &draft, 0.8f, 0.3f, 1);
}

static void suppose_fall(gs_meter_work *work, int64_t step) {
    const gs_own_change change = gs_meter_view_change(&work->view, step, 1);
    gs_hypothesis draft = gs_hypothesis_draft(work->view.row, GS_CAUSE_SHARE_FROM,
                                              gs_grade_of_change(change), GS_HIDES_FIXED_SHARE);
    draft.onset = (int32_t)step;
    if (change.size < 0.12f)
        return;
    gs_set_column_to_use(work, &draft);
    gs_add_with_own_size(work, &draft, change);
    if (draft.grade < 1)
        return;
    draft.cause = GS_CAUSE_VARYING_FROM, draft.hiding = GS_HIDES_VARYING_SHARE;
    set_varying_column(work, &draft, shares[MILD]);
    gs_add_with_own_size(work, &draft, change);
    if (work->roughness > 0.25f) {
        draft.cause = GS_CAUSE_WILDLY_VARYING_FROM;
        set_varying_column(work, &draft, shares[WILD]);
        gs_add_with_own_size(work, &draft, change);
    }
    suppose_shortfall(work, draft);
    suppose_steady_amount(work, draft, change);
}

// A theft that was ended, as by a new meter. `onset` is -1 if it began before the readings.
static void suppose_ended(gs_meter_work *work, int64_t onset, int64_t end, gs_own_change change) {
    gs_hypothesis draft = gs_hypothesis_draft(
        work->view.row, onset < 0 ? GS_CAUSE_SHARE_UNTIL : GS_CAUSE_SHARE_BETWEEN,
        gs_grade_of_change(change), GS_HIDES_FIXED_SHARE);
    draft.onset = (int32_t)onset, draft.end = (int32_t)end;
    if (draft.grade < 1)
        return;
    gs_set_column_to_use(work, &draft);
    gs_add_with_own_size(work, &draft, change);
    if (draft.grade < 2)
        return;
    draft.cause = GS_CAUSE_VARYING_UNTIL, draft.hiding = GS_HIDES_VARYING_SHARE;
    set_varying_column(work, &draft, shares[MILD]);
    gs_add_with_own_size(work, &draft, change);
}

// Readings that are made up do not follow each other as real use does. The loss then holds a
// household's whole use less the readings. A wrong record also takes them off, but adds nothing.
static void suppose_made_up(gs_meter_work *work) {
    const float *use = work->view.use, *shape = work->all->books->shape;
    const float memory = gs_fit_line(use, use + 1, work->steps - 1).correlation;
    // The supply gives the season, since the shape holds some of these readings.
    const float season = gs_fit_line(work->all->books->supplied, use, work->steps).correlation;
    // In standard errors of a correlation.
    const float pattern = fmaxf(memory, season) * sqrtf((float)work->steps);
    if (!(pattern < 3.5f))
        return;
    gs_hypothesis draft =
        gs_hypothesis_draft(work->view.row, GS_CAUSE_MADE_UP, pattern < 2, GS_HIDES_VARYING_SHARE);
    static const float multiples[] = {1.5f, 2.2f, 3.5f};
    for (int i = 0; i < GS_COUNT(multiples); i++) {
        for (int64_t t = 0; t < work->steps; t++)
            work->values[t] = multiples[i] * work->view.mean * shape[t] - use[t];
        gs_hypothesis_set_column(work->all, &draft, work->values);
        gs_hypotheses_add(work->all, &draft, 1, 0.15f, 1.0f / GS_COUNT(multiples));
    }
}

typedef struct {
    int64_t first, ties;
    float level;
} ceiling;

static const float tie = 0.985f;

// Going back from the end, the stretch in which the most readings tie for its highest.
static ceiling find_ceiling(const float *readings, int64_t steps) {
    ceiling best = {0}, open = {0};
    for (int64_t t = steps - 1; t >= -1; t--) {
        if (t < 0 || readings[t] * tie > open.level) {
            open.first = t + 1;
            best = open.ties > best.ties ? open : best;
            open = (ceiling){.level = t < 0 ? 0 : readings[t]};
        }
        open.ties += t >= 0 && readings[t] >= tie * open.level && open.level > 0;
    }
    return best;
}

// More is cut off where capped steps come together, and where the neighbours use much.
static void suppose_cap(gs_meter_work *work, const float *readings) {
    const ceiling cap = find_ceiling(readings, work->steps);
    const float share = (float)cap.ties / (float)(work->steps - cap.first);
    if (cap.ties < 6 || share < 0.03f || (cap.ties < 12 && share < 0.3f))
        return;
    const gs_books *books = work->all->books;
    float *capped = work->view.room;
    for (int64_t t = 0; t < work->steps; t++)
        capped[t] = t >= cap.first && readings[t] >= tie * cap.level;
    const float usual_shape = gs_array_dot(capped, books->shape, work->steps) / (float)cap.ties;
    for (int64_t t = 0; t < work->steps; t++) {
        const int64_t first = gs_max(0, t - 3), count = gs_min(work->steps, t + 4) - first;
        const float density = gs_array_sum(capped + first, count) / (float)count;
        const float shape = books->shape[t] / usual_shape;
        work->values[t] = capped[t] * cap.level * (0.4f + density * density) * shape * shape;
    }
    gs_hypothesis draft = gs_hypothesis_draft(
        work->view.row, GS_CAUSE_CAP,
        gs_grade_of(share, (gs_grade_limits){0.07f, 0.15f, 0.3f, 0.97f}), GS_HIDES_ABOVE_CAP);
    draft.onset = cap.first > work->view.reach / 2 ? (int32_t)cap.first : -1;
    gs_hypothesis_set_column(work->all, &draft, work->values);
    gs_hypotheses_add_broadly(work->all, &draft, books->days[0] < 1 ? 1 : 0.35f);
}

// A full bypass leaves zeros, at which the meter hides its use of other times.
static void suppose_zeros(gs_meter_work *work) {
    const float *use = work->view.use, *shape = work->all->books->shape;
    const float limit = 0.01f * work->view.mean;
    const int64_t zeros = gs_array_count_below(use, work->steps, limit);
    if (zeros < gs_max(2, work->steps / 100))
        return;
    int64_t first = -1, last_read = 0;
    float shapes = 0;
    for (int64_t t = 0; t < work->steps; t++) {
        first = first < 0 && use[t] < limit ? t : first;
        last_read = use[t] < limit ? last_read : t;
        shapes += use[t] < limit ? 0 : shape[t];
    }
    const float level = work->view.mean * (float)work->steps / shapes;
    for (int64_t t = 0; t < work->steps; t++)
        work->values[t] = use[t] < limit ? level * shape[t] : 0;
    const bool stopped = 10 * (work->steps - 1 - last_read) >= 9 * zeros;
    const float share = (float)zeros / (float)work->steps;
    gs_hypothesis draft = gs_hypothesis_draft(
        work->view.row, GS_CAUSE_ZEROS,
        stopped ? GS_GRADES - 1 : gs_grade_of(share, (gs_grade_limits){0.03f, 0.1f, 0.25f, 2}),
        stopped ? GS_HIDES_EVERYTHING : GS_HIDES_PART_TIME);
    draft.onset = stopped ? (int32_t)last_read + 1 : first > work->view.reach ? (int32_t)first : -1;
    gs_hypothesis_set_column(work->all, &draft, work->values);
    gs_hypotheses_add(work->all, &draft, 1, 0.25f, 0.75f);
    gs_hypotheses_add(work->all, &draft, 0.6f, 0.5f, 0.25f);
}

// A partial bypass that is switched on and off splits the readings into a low and a high group.
GS_VECTORISED static void suppose_dips(gs_meter_work *work) {
    const float *relative = work->view.relative;
    const float steps = (float)work->steps;
    float *is_low = work->view.room, limit = 0, gap = 0, explained = 0;
    for (int round = 0; round < 3; round++) {
        for (int64_t t = 0; t < work->steps; t++)
            is_low[t] = relative[t] < limit ? 1 : 0;
        const float lows = gs_array_sum(is_low, work->steps);
        if (lows < 0.05f * steps || lows > 0.95f * steps)
            return;
        const float sum = gs_array_dot(is_low, relative, work->steps);
        const float low = sum / lows, high = -sum / (steps - lows);
        limit = (low + high) / 2, gap = high - low, explained = -sum * gap;
    }
    // The two groups explain 64% of the variance of a normal distribution.
    const float clarity = explained / gs_array_dot(relative, relative, work->steps);
    gs_hypothesis draft = gs_hypothesis_draft(
        work->view.row, GS_CAUSE_DIPS,
        gs_grade_of(clarity, (gs_grade_limits){0.64f, 0.69f, 0.74f, 0.8f}), GS_HIDES_PART_TIME);
    if (draft.grade < 1 || gap < 0.5f)
        return;
    for (int64_t t = 0; t < work->steps; t++)
        work->values[t] = is_low[t] * work->view.use[t];
    gs_hypothesis_set_column(work->all, &draft, work->values);
    gs_add_with_own_size(work, &draft, (gs_own_change){gap, 0.3f});
}

void gs_suppose_tampering(gs_hypotheses *all, const gs_area *area, int32_t *falls) {
    GS_SCRATCH(scratch);
    gs_meter_work work = gs_meter_work_create(scratch, all);
    const gs_books *books = all->books;
    // Among a few meters the shape holds much of each one's own fall, and the supply does not.
    const gs_change_finder *finder = gs_change_finder_create(
        scratch, work.steps, books->meters < FEWEST_PEERS ? books->supplied : books->shape,
        gs_max(2, work.view.reach / 4));
    float *restlessness = GS_NEW(scratch, float, books->meters);
    float *levels = GS_NEW(scratch, float, books->meters);
    for (int64_t row = 0; row < books->meters; row++) {
        falls[row] = -1;
        restlessness[row] = levels[row] = NAN;
        if (!gs_count_observed(area->readings[row], work.steps) ||
            !gs_meter_view_take(&work.view, row))
            continue;
        work.roughness = gs_meter_view_surprise(&work.view, work.surprise);
        restlessness[row] = restlessness_of(&work);
        levels[row] = gs_log(work.view.mean * (float)books->counted_steps);
        suppose_fixed_share(&work);
        suppose_varying_share(&work);
        const gs_changes changes = gs_find_changes(finder, work.view.use);
        const int64_t sharpest = gs_meter_view_sharpest_fall(&work.view, changes.fall.onset);
        falls[row] = (int32_t)changes.fall.onset;
        if (changes.fall.onset > 0)
            suppose_fall(&work, changes.fall.onset);
        if (sharpest > 0 && gs_meter_view_change(&work.view, sharpest, 1).clarity > 1.4f)
            suppose_fall(&work, sharpest);
        if (changes.rise.onset > 0)
            suppose_ended(&work, -1, changes.rise.onset,
                          gs_meter_view_change(&work.view, changes.rise.onset, -1));
        const gs_low_spell spell = gs_meter_view_low_spell(&work.view);
        suppose_ended(&work, spell.first, spell.end, spell.change);
        suppose_made_up(&work);
        suppose_cap(&work, area->readings[row]);
        suppose_zeros(&work);
        suppose_dips(&work);
    }
    float *room = GS_NEW(scratch, float, books->meters);
    grade_varying_shares(all, restlessness, room);
    weigh_levels(all, levels, room);
}
