#include "src/balance/books.h"

#include "src/base/numeric.h"
#include "src/base/simd.h"
#include "src/features/arrays.h"
#include "src/features/sorted_sample.h"

// A gap of this many steps or more is long.
enum { LONG_GAP = 6 };

static int64_t cycle_of(const gs_columns *calendar) {
    if (calendar->kind != GS_STEP_SECONDS || GS_DAY % calendar->step_seconds)
        return 1;
    const int64_t cycle = calendar->step_seconds == GS_DAY ? 7 : GS_DAY / calendar->step_seconds;
    return calendar->steps >= 3 * cycle ? cycle : 1;
}

static float median_size(const float *values, int64_t steps, float *room) {
    int64_t count = 0;
    for (int64_t t = 0; t < steps; t++)
        if (fabsf(values[t]) > 0)
            room[count++] = fabsf(values[t]);
    gs_sorted_sample sample;
    gs_sort_sample(room, count, &sample);
    return gs_quantile(&sample, 0.5f);
}

// A reading of several times the whole area's supply is a glitch, and counts as a gap. If most of a
// meter's readings are that large, it is the supply or the records that are wrong.
GS_VECTORISED static void copy_believable(const float *readings, const float *supply, float usual,
                                          int64_t steps, float *use, float *room) {
    int glitches = 0;
    for (int64_t t = 0; t < steps; t++) {
        use[t] = gs_bounded(readings[t]);
        glitches += fabsf(use[t]) > 3 * usual;
    }
    if (!glitches)
        return;
    const float own = median_size(use, steps, room);
    for (int64_t t = 0; t < steps; t++) {
        const float size = fabsf(use[t]);
        if (size > 3 * usual && size > 20 * own && !(size < 2 * fabsf(supply[t])))
            use[t] = NAN;
    }
}

// Each meter has the same weight, so that one large customer does not set the others' shape.
GS_VECTORISED static void find_shape(const gs_books *books, float *room) {
    const int64_t steps = books->steps;
    float *shape = books->shape, *weight = room, *positive = room + steps;
    // The first two votes are for a flat shape, which keeps it positive in a tiny area.
    for (int64_t t = 0; t < steps; t++)
        shape[t] = weight[t] = 0.02f;
    for (int64_t i = 0; i < books->meters; i++) {
        const float *use = gs_books_use(books, i);
        int observed = 0;
        for (int64_t t = 0; t < steps; t++) {
            positive[t] = use[t] > 0 ? use[t] : 0;
            observed += !isnan(use[t]);
        }
        const float sum = gs_array_sum(positive, steps);
        if (!(sum > 1e-12f))
            continue;
        const float scale = (float)observed / sum;
        for (int64_t t = 0; t < steps; t++) {
            const float relative = positive[t] * scale;
            shape[t] += relative < 6 ? relative : 6;
            weight[t] += isnan(use[t]) ? 0.0f : 1.0f;
        }
    }
    for (int64_t t = 0; t < steps; t++)
        shape[t] /= weight[t];
    const float scale = (float)steps / gs_array_sum(shape, steps);
    for (int64_t t = 0; t < steps; t++)
        shape[t] = shape[t] * scale > 0.05f ? shape[t] * scale : 0.05f;
}

// The use at a shape of 1 around a gap, with the nearest readings counting most. NaN if there are
// none.
static float level_around(const gs_books *books, const float *use, int64_t first, int64_t end) {
    const int64_t length = end - first, reach = gs_max(6, length);
    float sum = 0, weights = 0;
    for (int64_t distance = 1; distance <= reach; distance++) {
        const float weight = 1 / (float)(distance + length - 1);
        const int64_t sides[] = {first - distance, end - 1 + distance};
        for (int side = 0; side < 2; side++) {
            const int64_t t = sides[side];
            if (t >= 0 && t < books->steps && !isnan(use[t])) {
                sum += weight * use[t];
                weights += weight * books->shape[t];
            }
        }
    }
    return gs_ratio(sum, weights);
}

// The variance of an estimate from the neighbouring steps, at a shape of 1.
GS_VECTORISED static float jitter_of(const gs_books *books, const float *use, float *room) {
    int pairs = 0;
    for (int64_t t = 1; t < books->steps; t++) {
        const float change = use[t] / books->shape[t] - use[t - 1] / books->shape[t - 1];
        room[t - 1] = isnan(change) ? 0 : change;
        pairs += !isnan(change);
    }
    return pairs ? 0.7f * gs_array_dot(room, room, books->steps - 1) / (float)pairs : 0;
}

// Keeps the largest gaps, and returns false if this is not among them so far.
static bool note_long_gap(gs_books *books, gs_long_gap gap) {
    if (books->long_gap_count < GS_MOST_LONG_GAPS) {
        books->long_gaps[books->long_gap_count++] = gap;
        return true;
    }
    gs_long_gap *least = books->long_gaps;
    for (int i = 1; i < GS_MOST_LONG_GAPS; i++)
        least = books->long_gaps[i].kwh < least->kwh ? &books->long_gaps[i] : least;
    if (gap.kwh <= least->kwh)
        return false;
    *least = gap;
    return true;
}

// `usual` stands in for the level of a meter that has no reading at all.
static void fill_gaps(gs_books *books, int64_t row, float usual, float *room) {
    const int64_t steps = books->steps;
    float *use = books->use + row * steps;
    if (!isnan(gs_array_sum(use, steps)))
        return;
    const float jitter = jitter_of(books, use, room);
    for (int64_t first = 0, end; first < steps; first = end + 1) {
        for (end = first; end < steps && isnan(use[end]);)
            end++;
        if (end == first)
            continue;
        const float around = level_around(books, use, first, end);
        const float level = isnan(around) ? usual : around;
        for (int64_t t = first; t < end; t++)
            use[t] = level * books->shape[t];
        if (row >= books->meters)
            continue;
        float variance = isnan(around) ? 0.1f * usual * usual : jitter;
        const gs_long_gap gap = {row, first, end, fabsf(gs_array_sum(use + first, end - first)),
                                 first == 0 || end == steps};
        if (end - first >= gs_min(LONG_GAP, steps))
            variance = 2 * variance + (note_long_gap(books, gap) ? 0 : 0.3f * level * level);
        for (int64_t t = first; t < end; t++) {
            books->estimated[t] += use[t];
            books->gap_variance[t] += variance * books->shape[t] * books->shape[t];
        }
    }
}

GS_VECTORISED static void add_up_meters(const gs_books *books, double *sums) {
    for (int64_t i = 0; i < books->meters; i++) {
        const float *use = gs_books_use(books, i);
        for (int64_t t = 0; t < books->steps; t++)
            sums[t] += use[t];
    }
    for (int64_t t = 0; t < books->steps; t++)
        books->metered[t] = (float)sums[t];
}

// Marks the steps at which some meter has a reading, and returns the mean reading.
GS_VECTORISED static float mark_read_steps(const gs_books *books, float *room) {
    double sum = 0, count = 0;
    for (int64_t i = 0; i < books->meters; i++) {
        const float *use = gs_books_use(books, i);
        int observed = 0;
        for (int64_t t = 0; t < books->steps; t++) {
            room[t] = isnan(use[t]) ? 0 : use[t];
            books->counted[t] = isnan(use[t]) ? books->counted[t] : 1;
            observed += !isnan(use[t]);
        }
        sum += gs_array_sum(room, books->steps);
        count += observed;
    }
    return count > 0 ? (float)(sum / count) : 0;
}

// A supply of exactly zero while the meters run, or a spike far above both, is no reading.
static void take_supply(gs_books *books, const float *supply, float usual) {
    double sizes = 0;
    for (int64_t t = 0; t < books->steps; t++) {
        const float value = gs_bounded(supply[t]), metered = fabsf(books->metered[t]);
        const bool dropped = value == 0 && metered > 0.2f * usual;
        const bool spike = fabsf(value) > 20 * usual && fabsf(value) > 20 * metered;
        const bool counted = books->counted[t] > 0 && !isnan(value) && !dropped && !spike;
        books->counted[t] = counted;
        books->supplied[t] = counted ? value : books->metered[t];
        books->loss[t] = books->supplied[t] - books->metered[t];
        books->counted_steps += counted;
        sizes += counted ? fabsf(value) : 0;
    }
    books->mean_supply = (float)(sizes / (double)gs_max(1, books->counted_steps));
}

static void find_load(const gs_books *books) {
    for (int64_t t = 0; t < books->steps; t++)
        books->load[t] = fabsf(books->metered[t]) + 1e-3f * books->mean_supply;
    const float sum = gs_array_dot(books->load, books->counted, books->steps);
    const float scale = sum > 0 ? books->mean_supply * (float)books->counted_steps / sum : 0;
    for (int64_t t = 0; t < books->steps; t++)
        books->load[t] *= scale;
}

gs_books gs_books_open(gs_pool *pool, const gs_area *area) {
    GS_SCRATCH(scratch);
    const int64_t steps = area->calendar.steps, rows = area->meters + area->guests;
    gs_books books = {steps, area->meters, rows, cycle_of(&area->calendar),
                      gs_alloc_unset(pool, rows * steps, sizeof(float))};
    float **arrays[] = {&books.metered,      &books.estimated, &books.supplied,
                        &books.counted,      &books.loss,      &books.shape,
                        &books.gap_variance, &books.days,      &books.load};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(pool, float, steps);
    for (int64_t t = 0; t < steps; t++)
        books.days[t] =
            (float)(gs_step_time(&area->calendar, t + 1) - gs_step_time(&area->calendar, t)) /
            GS_DAY;
    float *room = GS_NEW(scratch, float, 2 * steps);
    const float usual_supply = median_size(area->supply, steps, room);
    for (int64_t i = 0; i < rows; i++)
        copy_believable(area->readings[i], area->supply, usual_supply, steps, books.use + i * steps,
                        room);
    const float usual_reading = mark_read_steps(&books, room);
    find_shape(&books, room);
    for (int64_t i = 0; i < rows; i++)
        fill_gaps(&books, i, usual_reading, room);
    add_up_meters(&books, GS_NEW(scratch, double, steps));
    take_supply(&books, area->supply, usual_supply);
    find_load(&books);
    return books;
}

gs_supply_state gs_books_check_supply(const gs_books *books) {
    if (!books->counted_steps)
        return GS_SUPPLY_ABSENT;
    GS_SCRATCH(scratch);
    float *supplied = GS_NEW(scratch, float, books->steps);
    float *metered = GS_NEW(scratch, float, books->steps);
    int64_t count = 0, repeats = 0;
    for (int64_t t = 0; t < books->steps; t++) {
        if (books->counted[t] == 0)
            continue;
        supplied[count] = books->supplied[t];
        metered[count] = books->metered[t];
        repeats += count && supplied[count] == supplied[count - 1] &&
                   fabsf(metered[count] - metered[count - 1]) > 0.02f * books->mean_supply;
        count++;
    }
    const gs_moments use = gs_array_moments(metered, count);
    if (!(books->mean_supply > 1e-9f) || books->mean_supply < 0.1f * use.mean)
        return use.mean > 0 ? GS_SUPPLY_TOO_LOW : GS_SUPPLY_ABSENT;
    // Among a few meters, one thief is enough to hide most of the supply, or to lead it astray.
    const bool many = books->meters >= 8;
    // No theft is this large, but a wrong unit is.
    if (use.mean > 0 && books->mean_supply > (many ? 30.0f : 300.0f) * (use.mean + use.deviation))
        return GS_SUPPLY_TOO_HIGH;
    if (count < 14 || use.deviation < 0.03f * fabsf(use.mean))
        return GS_SUPPLY_SOUND;
    const float correlation = gs_fit_line(metered, supplied, count).correlation;
    const bool astray = many && !(correlation > 0.3f);
    if (correlation > 0.95f && books->mean_supply > (many ? 4 : 30) * fabsf(use.mean))
        return GS_SUPPLY_TOO_HIGH;
    return astray || repeats > count / 2 ? GS_SUPPLY_UNRELATED : GS_SUPPLY_SOUND;
}

// Neighbouring steps are alike, so the standard error comes from the means of runs of steps.
static double run_variance(const float *values, int64_t count, int64_t split, double before,
                           double after) {
    const int64_t run = gs_max(1, (int64_t)sqrt((double)count) / 2), runs = count / run;
    double squares = 0;
    for (int64_t r = 0; r < runs; r++) {
        double sum = 0;
        for (int64_t i = r * run; i < (r + 1) * run; i++)
            sum += values[i] - (i < split ? before : after);
        squares += sum * sum;
    }
    return squares / (double)(run * (runs - 2));
}

gs_level_change gs_books_find_change(const gs_books *books, const float *series) {
    GS_SCRATCH(scratch);
    float *values = GS_NEW(scratch, float, books->steps);
    int64_t *step = GS_NEW(scratch, int64_t, books->steps), count = 0;
    double total = 0;
    for (int64_t t = 0; t < books->steps; t++) {
        if (books->counted[t] == 0)
            continue;
        step[count] = t;
        total += values[count++] = series[t] / books->days[t];
    }
    const int64_t margin = gs_max(2, count / 50);
    int64_t split = 0;
    double sum = 0, best = 0, before = 0, after = 0;
    for (int64_t i = 1; i <= count - margin; i++) {
        sum += values[i - 1];
        const double excess = sum - total * (double)i / (double)count;
        const double gain = excess * excess * (double)count / (double)(i * (count - i));
        if (i >= margin && gain > best) {
            best = gain, split = i;
            before = sum / (double)i, after = (total - sum) / (double)(count - i);
        }
    }
    if (!split)
        return (gs_level_change){-1, 0, 0};
    // No meter is exact to less than a thousandth.
    const double rounding = 1e-3 * books->mean_supply / books->days[0];
    const double variance = run_variance(values, count, split, before, after) + rounding * rounding;
    return (gs_level_change){step[split], (float)(after - before), (float)sqrt(best / variance)};
}
