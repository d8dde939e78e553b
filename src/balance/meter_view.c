#include "src/balance/meter_view.h"

#include "src/base/numeric.h"
#include "src/base/vector_math.h"
#include "src/features/arrays.h"

#include <stdlib.h>
#include <string.h>

enum { PREDICTORS = 4 };

// In whole days where there are several steps to a day, so that the hour cannot look like a change.
static int64_t whole_days(const gs_books *books, int64_t steps) {
    const int64_t unit = books->days[0] < 1 ? books->cycle : 1;
    return gs_max(1, steps / unit) * unit;
}

gs_meter_view gs_meter_view_create(gs_pool *pool, const gs_books *books) {
    const int64_t steps = books->steps;
    gs_meter_view view = {books, .reach = whole_days(books, gs_max(3, steps / 10)),
                          .room = GS_NEW(pool, float, PREDICTORS *steps)};
    float **arrays[] = {&view.use, &view.relative, &view.running, &view.log_shape, &view.fall};
    for (int i = 0; i < GS_COUNT(arrays); i++)
        *arrays[i] = GS_NEW(pool, float, steps + 1);
    for (int64_t t = 0; t < steps; t++)
        view.log_shape[t] = gs_log(books->shape[t]);
    return view;
}

GS_INLINE void centre(float *values, int64_t count) {
    const float mean = gs_array_sum(values, count) / (float)count;
    for (int64_t t = 0; t < count; t++)
        values[t] -= mean;
}

GS_INLINE float fall_at(const float *running, int32_t steps, int32_t step, int32_t reach) {
    const int32_t first = step > reach ? step - reach : 0;
    const int32_t end = step + reach < steps ? step + reach : steps;
    return (running[step] - running[first]) / (float)(step - first) -
           (running[end] - running[step]) / (float)(end - step);
}

GS_INLINE void find_falls(const gs_meter_view *view, int32_t reach, float *falls) {
    const int32_t steps = (int32_t)view->books->steps;
    const float *running = view->running, scale = 1 / (float)reach;
    falls[0] = 0;
    for (int32_t t = 1; t < reach && t < steps; t++) {
        falls[t] = fall_at(running, steps, t, reach);
        falls[steps - t] = fall_at(running, steps, steps - t, reach);
    }
    for (int32_t t = reach; t <= steps - reach; t++)
        falls[t] = (2 * running[t] - running[t - reach] - running[t + reach]) * scale;
}

GS_VECTORISED bool gs_meter_view_take(gs_meter_view *view, int64_t row) {
    const gs_books *books = view->books;
    const int64_t steps = books->steps;
    const float *read = gs_books_use(books, row);
    float *use = view->use, *relative = view->relative;
    for (int64_t t = 0; t < steps; t++)
        use[t] = read[t] > 0 ? read[t] : 0;
    view->row = row;
    view->mean = gs_array_sum(use, steps) / (float)steps;
    if (!(view->mean > 0.002f * books->mean_supply / (float)books->meters))
        return false;
    // The offset keeps a few steps of zero from outweighing all others.
    const float offset = 0.03f * view->mean;
    for (int64_t t = 0; t < steps; t++)
        relative[t] = gs_log(use[t] + offset) - view->log_shape[t];
    centre(relative, steps);
    float sum = 0;
    for (int64_t t = 0; t < steps; t++)
        view->running[t + 1] = sum += relative[t];
    find_falls(view, (int32_t)view->reach, view->fall);
    // The mean of square roots heeds the one large change far less than a deviation would.
    for (int64_t t = 0; t < steps; t++)
        view->room[t] = sqrtf(fabsf(view->fall[t]));
    const float root = gs_array_sum(view->room, steps) / (float)steps;
    view->usual_change = 1.2f * root * root + 0.03f;
    return true;
}

gs_own_change gs_meter_view_change(const gs_meter_view *view, int64_t step, float sign) {
    const int32_t steps = (int32_t)view->books->steps, at = (int32_t)step;
    const int32_t brief = (int32_t)whole_days(view->books, view->reach / 4);
    const float sudden = sign * fall_at(view->running, steps, at, brief);
    const float near = sign * view->fall[step];
    const float lasting = sign * fall_at(view->running, steps, at, steps);
    const float size = 0.2f * sudden + 0.5f * near + 0.3f * lasting;
    const float least = fminf(1.2f * sudden, fminf(near, 1.3f * lasting));
    // A change close to an end of the period has had no time to last.
    const float room = fminf(1, (float)gs_min(step, steps - step) / (1.5f * (float)view->reach));
    return (gs_own_change){size, 0.05f + 0.5f * view->usual_change + 0.3f * fabsf(near - lasting),
                           least * sqrtf(room) / view->usual_change};
}

GS_VECTORISED int64_t gs_meter_view_sharpest_fall(const gs_meter_view *view, int64_t avoided) {
    const int32_t steps = (int32_t)view->books->steps, reach = (int32_t)view->reach;
    const int32_t brief = (int32_t)whole_days(view->books, reach / 4);
    const int32_t skipped = avoided < 0 ? -steps : (int32_t)avoided;
    float *merit = view->room;
    find_falls(view, brief, merit);
    for (int32_t t = 1; t < steps; t++) {
        const float lasting = view->running[t] * (float)steps / ((float)t * (float)(steps - t));
        const float side = (float)(t < steps - t ? t : steps - t) / (1.5f * (float)reach);
        const float sum = 0.4f * merit[t] + view->fall[t] + lasting;
        merit[t] = abs(t - skipped) > brief ? sum * sqrtf(side < 1 ? side : 1) : 0;
    }
    float least, most;
    gs_array_range(merit, steps, &least, &most);
    for (int32_t t = 1; t < steps && most > 0; t++)
        if (merit[t] == most)
            return t;
    return -1;
}

gs_low_spell gs_meter_view_low_spell(const gs_meter_view *view) {
    const int64_t steps = view->books->steps, margin = gs_max(2, view->reach / 3);
    const float *fall = view->fall, *running = view->running;
    gs_low_spell spell = {0};
    float largest = 0;
    for (int64_t first = margin, end = first + view->reach; end < steps - margin; end++) {
        first = fall[end - view->reach] > fall[first] ? end - view->reach : first;
        if (fall[first] - fall[end] > largest)
            largest = fall[first] - fall[end], spell.first = first, spell.end = end;
    }
    if (!spell.end)
        return spell;
    const float length = (float)(spell.end - spell.first);
    const float depth = (running[spell.first] - running[spell.end]) * (float)steps /
                        (length * ((float)steps - length));
    const float least = fminf(1.2f * depth, fminf(fall[spell.first], -fall[spell.end]));
    spell.change = (gs_own_change){(depth + largest / 2) / 2, 0.05f + 0.5f * view->usual_change,
                                   least / view->usual_change};
    return spell;
}

// The mean of the values `lag` steps before and after, or the one of them that there is.
GS_INLINE void take_neighbours(const float *values, int64_t steps, int64_t lag, float *means) {
    memset(means, 0, steps * sizeof *means);
    for (int64_t t = 0; t < lag && t + lag < steps; t++) {
        means[t] = values[t + lag];
        means[steps - 1 - t] = values[steps - 1 - t - lag];
    }
    for (int64_t t = lag; t < steps - lag; t++)
        means[t] = 0.5f * (values[t - lag] + values[t + lag]);
}

// Takes out of a series its mean at each hour of the day, or each day of the week.
GS_INLINE void remove_cycle(float *values, int64_t steps, int64_t cycle, float *means) {
    memset(means, 0, cycle * sizeof *means);
    const int64_t rounds = steps / cycle;
    for (int64_t round = 0; round < rounds; round++)
        for (int64_t phase = 0; phase < cycle; phase++)
            means[phase] += values[round * cycle + phase];
    const float scale = 1 / (float)(rounds + 2);
    for (int64_t first = 0; first < steps; first += cycle)
        for (int64_t phase = 0; phase < gs_min(cycle, steps - first); phase++)
            values[first + phase] -= means[phase] * scale;
}

GS_INLINE void project_out(float *values, const float *direction, float squares, int64_t steps) {
    const float slope = gs_array_dot(values, direction, steps) / (squares + 1e-3f);
    for (int64_t t = 0; t < steps; t++)
        values[t] -= slope * direction[t];
}

// A least-squares fit, by Gram and Schmidt's method, on the steps next to each step, those a little
// further off, those a cycle away, and the quick part of the area's shape.
GS_VECTORISED float gs_meter_view_surprise(const gs_meter_view *view, float *surprise) {
    const int64_t steps = view->books->steps, cycle = view->books->cycle;
    float *predictor[PREDICTORS];
    for (int i = 0; i < PREDICTORS; i++)
        predictor[i] = view->room + i * steps;
    memcpy(surprise, view->relative, steps * sizeof *surprise);
    if (cycle > 1)
        remove_cycle(surprise, steps, cycle, view->room);
    take_neighbours(surprise, steps, 1, predictor[0]);
    memset(predictor[1], 0, steps * sizeof *surprise);
    for (int64_t lag = 2; lag <= 5; lag++) {
        take_neighbours(surprise, steps, lag, predictor[2]);
        for (int64_t t = 0; t < steps; t++)
            predictor[1][t] += predictor[2][t] / (float)lag;
    }
    take_neighbours(surprise, steps, gs_max(cycle, 6), predictor[2]);
    take_neighbours(view->log_shape, steps, 1, predictor[3]);
    for (int64_t t = 0; t < steps; t++)
        predictor[3][t] -= view->log_shape[t];
    for (int i = 0; i < PREDICTORS; i++) {
        const float squares = gs_array_dot(predictor[i], predictor[i], steps);
        for (int later = i + 1; later < PREDICTORS; later++)
            project_out(predictor[later], predictor[i], squares, steps);
        project_out(surprise, predictor[i], squares, steps);
    }
    // A geometric mean heeds the quiet steps, where added noise shows best.
    for (int64_t t = 0; t < steps; t++)
        view->room[t] = gs_log(fabsf(surprise[t]) + 0.02f);
    return 1.55f * gs_exp(gs_array_sum(view->room, steps) / (float)steps);
}
