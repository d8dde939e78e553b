#include "src/nilm/decode.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/pool.h"
#include "src/base/vector_math.h"

#include <math.h>
#include <stdlib.h>

// The outputs for one cell, from the windows that cover it.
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
    // The cells being estimated, and the run of unbroken mains that they lie in.
    gs_cells cells, run;
} decoding;

static void add_vote(decoding *self, const gs_window_outputs *results, int64_t at, int64_t cell) {
    const gs_decoder *decoder = self->decoder;
    votes *so_far = &self->votes[cell];
    // No appliance draws less than nothing, or more than its house.
    const float watts =
        fminf(fmaxf(results->power[at] * decoder->coding.appliance_watts, 0), self->mains[cell]);
    const float open = results->logits ? gs_sigmoid(results->logits[at]) : 1;
    so_far->watts[so_far->count++] = watts;
    so_far->open += open;
    so_far->on += watts > decoder->on_watts ? open : 0;
    so_far->attention += results->attention ? results->attention[at] : NAN;
    self->gated = results->logits != NULL;
}

// The first output of each window is for cell `first + i * stride`.
static void run_windows(decoding *self, int64_t first, int64_t stride, int64_t windows) {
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
    const gs_window_outputs results = estimator->predict(estimator->self, windows);
    for (int64_t i = 0; i < windows; i++, first += stride)
        for (int64_t cell = gs_max(first, self->cells.first);
             cell < gs_min(first + outputs, self->cells.end); cell++)
            add_vote(self, &results, i * outputs + cell - first, cell);
}

// Windows start at the cells whose number since 1970, `cell + offset`, is a multiple of the stride.
// So they do not depend on where a stretch begins.
static void cover_cells(decoding *self, int64_t offset, int64_t stride) {
    const int64_t earliest = self->cells.first - self->decoder->estimator.outputs + 1;
    int64_t first = gs_floor_div(earliest + offset + stride - 1, stride) * stride - offset;
    for (; first < self->cells.end; first += GS_WINDOWS_AT_ONCE * stride)
        run_windows(self, first, stride,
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

static gs_estimate combine_votes(const decoding *self, const votes *of_cell) {
    if (!of_cell->count)
        return (gs_estimate){NAN, NAN, NAN};
    const float count = (float)of_cell->count;
    const bool shut = self->decoder->hard_gate && of_cell->open < count / 2;
    const float watts = shut          ? 0
                        : self->gated ? median(of_cell->watts, of_cell->count)
                                      : mean(of_cell->watts, of_cell->count);
    return (gs_estimate){watts, of_cell->on / count,
                         of_cell->attention / count * (float)self->decoder->coding.window};
}

void gs_decode(const gs_decoder *decoder, const gs_stretch *stretch, gs_cells cells,
               gs_estimate *estimates) {
    GS_SCRATCH(scratch);
    const int64_t stride = gs_min(decoder->stride, decoder->estimator.outputs);
    const int64_t most_votes = gs_ceil_div(decoder->estimator.outputs, stride);
    float *watts = GS_NEW(scratch, float, (cells.end - cells.first) * most_votes);
    decoding self = {decoder, stretch->watts[GS_MAINS], GS_NEW(scratch, votes, GS_STRETCH_CELLS)};
    for (int64_t cell = cells.first; cell < cells.end; cell++)
        self.votes[cell].watts = watts + (cell - cells.first) * most_votes;
    for (; self.run.first < cells.end; self.run.first = ++self.run.end) {
        while (self.run.end < GS_STRETCH_CELLS && !isnan(self.mains[self.run.end]))
            self.run.end++;
        self.cells =
            (gs_cells){gs_max(self.run.first, cells.first), gs_min(self.run.end, cells.end)};
        if (self.cells.first < self.cells.end)
            cover_cells(&self, gs_floor_div(stretch->start, stretch->step), stride);
    }
    for (int64_t cell = cells.first; cell < cells.end; cell++)
        estimates[cell] = combine_votes(&self, &self.votes[cell]);
}
