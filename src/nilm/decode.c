#include "src/nilm/decode.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/pool.h"
#include "src/base/vector_math.h"

#include <math.h>
#include <stdlib.h>

// What the windows that cover a cell say of it.
typedef struct {
    int64_t count;
    float *watts;              // of each window
    float open, on, attention; // sums
} votes;

typedef struct {
    const gs_decoder *decoder;
    const float *mains;
    votes *votes; // of each cell
    bool gated;
    // The cells in hand, and the run of unbroken mains that they lie in.
    gs_cells cells, run;
} poll;

static void add_answer(poll *self, const gs_answers *answers, int64_t at, int64_t cell) {
    const gs_decoder *decoder = self->decoder;
    votes *so_far = &self->votes[cell];
    // No appliance draws less than nothing, or more than its house.
    const float watts =
        fminf(fmaxf(answers->power[at] * decoder->coding.appliance_watts, 0), self->mains[cell]);
    const float open = answers->logits ? gs_sigmoid(answers->logits[at]) : 1;
    so_far->watts[so_far->count++] = watts;
    so_far->open += open;
    so_far->on += watts > decoder->on_watts ? open : 0;
    so_far->attention += answers->attention ? answers->attention[at] : NAN;
    self->gated = answers->logits != NULL;
}

// The first output of each window is for cell `first + i * stride`.
static void ask(poll *self, int64_t first, int64_t stride, int64_t windows) {
    const gs_coding *coding = &self->decoder->coding;
    const gs_estimator *estimator = &self->decoder->estimator;
    const int64_t outputs = estimator->outputs, anchor = outputs == 1 ? coding->window / 2 : 0;
    for (int64_t i = 0; i < windows; i++) {
        float window[GS_MOST_WINDOW];
        gs_cut_window(self->mains, self->run, first + i * stride, anchor, 1, coding->window,
                      window);
        gs_encode_window(coding, window, estimator->channels,
                         estimator->inputs + i * coding->window * estimator->channels);
    }
    const gs_answers answers = estimator->answer(estimator->self, windows);
    for (int64_t i = 0; i < windows; i++, first += stride)
        for (int64_t cell = gs_max(first, self->cells.first);
             cell < gs_min(first + outputs, self->cells.end); cell++)
            add_answer(self, &answers, i * outputs + cell - first, cell);
}

// Windows start where the count of cells since 1970, `cell + offset`, divides by the stride.
static void poll_cells(poll *self, int64_t offset, int64_t stride) {
    const int64_t earliest = self->cells.first - self->decoder->estimator.outputs + 1;
    int64_t first = gs_floor_div(earliest + offset + stride - 1, stride) * stride - offset;
    for (; first < self->cells.end; first += GS_WINDOWS_AT_ONCE * stride)
        ask(self, first, stride,
            gs_min(GS_WINDOWS_AT_ONCE, gs_ceil_div(self->cells.end - first, stride)));
}

static float median(float *values, int64_t count) {
    qsort(values, (size_t)count, sizeof *values, gs_rising_f32);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static float mean(const float *values, int64_t count) {
    float sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (float)count;
}

static gs_estimate count_votes(const poll *self, const votes *cast) {
    if (!cast->count)
        return (gs_estimate){NAN, NAN, NAN};
    const float count = (float)cast->count;
    const bool shut = self->decoder->hard_gate && cast->open < count / 2;
    const float watts = shut          ? 0
                        : self->gated ? median(cast->watts, cast->count)
                                      : mean(cast->watts, cast->count);
    return (gs_estimate){watts, cast->on / count,
                         cast->attention / count * (float)self->decoder->coding.window};
}

void gs_decode(const gs_decoder *decoder, const gs_stretch *stretch, gs_cells cells,
               gs_estimate *estimates) {
    GS_SCRATCH(scratch);
    const int64_t stride = gs_min(decoder->stride, decoder->estimator.outputs);
    const int64_t most_votes = gs_ceil_div(decoder->estimator.outputs, stride);
    float *watts = GS_NEW(scratch, float, (cells.end - cells.first) * most_votes);
    poll self = {decoder, stretch->watts[GS_MAINS], GS_NEW(scratch, votes, GS_STRETCH_CELLS)};
    for (int64_t cell = cells.first; cell < cells.end; cell++)
        self.votes[cell].watts = watts + (cell - cells.first) * most_votes;
    for (; self.run.first < cells.end; self.run.first = ++self.run.end) {
        while (self.run.end < GS_STRETCH_CELLS && !isnan(self.mains[self.run.end]))
            self.run.end++;
        self.cells =
            (gs_cells){gs_max(self.run.first, cells.first), gs_min(self.run.end, cells.end)};
        if (self.cells.first < self.cells.end)
            poll_cells(&self, gs_floor_div(stretch->start, stretch->step), stride);
    }
    for (int64_t cell = cells.first; cell < cells.end; cell++)
        estimates[cell] = count_votes(&self, &self.votes[cell]);
}
