#include "src/nilm/decode.h"

#include "src/base/numeric.h"
#include "src/base/order.h"
#include "src/base/pool.h"
#include "src/base/vector_math.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A cell is idle if the gates of its first two windows add up to no more than this.
static const float IDLE_GATE_SUM = 0.1f;

// The outputs for one cell and appliance, from the windows that cover it.
typedef struct {
    int64_t count;
    float *watts;              // of each window
    float open, on, attention; // sums
} votes;

typedef struct {
    const gs_decoder *decoder;
    const float *mains;
    int64_t offset; // from a cell to its number since 1970
    votes (*votes)[GS_STRETCH_CELLS];
    bool *settled; // cells that take no further windows
    bool gated;
    // The cells being estimated, and the run of unbroken mains that they lie in.
    gs_cells cells, run;
} decoding;

static void add_votes(decoding *self, const gs_window_outputs *results, int64_t at, int64_t cell) {
    const gs_coding *coding = &self->decoder->coding;
    self->gated = results->logits[0] != NULL;
    for (int a = 0; a < coding->appliances; a++) {
        const gs_target *target = &coding->targets[a];
        votes *so_far = &self->votes[a][cell];
        // No appliance draws less than nothing, or more than its house.
        const float watts =
            fminf(fmaxf(results->power[a][at] * target->unit_watts, 0), self->mains[cell]);
        const float open = self->gated ? gs_sigmoid(results->logits[a][at]) : 1;
        so_far->watts[so_far->count++] = watts;
        so_far->open += open;
        so_far->on += watts > target->on_watts ? open : 0;
        so_far->attention += results->attention ? results->attention[at] : NAN;
    }
}

// The cells being estimated that a window covers, given the cell of its first output.
static gs_cells covered(const decoding *self, int64_t first) {
    return (gs_cells){gs_max(first, self->cells.first),
                      gs_min(first + self->decoder->estimator.outputs, self->cells.end)};
}

static void run_windows(decoding *self, const int64_t *firsts, int64_t windows) {
    const gs_coding *coding = &self->decoder->coding;
    const gs_estimator *estimator = &self->decoder->estimator;
    const int64_t outputs = estimator->outputs, anchor = gs_first_output(coding, outputs);
    for (int64_t i = 0; i < windows; i++) {
        float window[GS_MOST_WINDOW];
        gs_cut_window(self->mains, self->run, firsts[i], anchor, 1, coding->window, window);
        gs_encode_window(coding, window, estimator->channels,
                         estimator->inputs + i * coding->window * estimator->channels);
    }
    const gs_window_outputs results = estimator->predict(estimator->self, windows);
    for (int64_t i = 0; i < windows; i++)
        for (gs_cells left = covered(self, firsts[i]); left.first < left.end; left.first++)
            if (!self->settled[left.first])
                add_votes(self, &results, i * outputs + left.first - firsts[i], left.first);
}

static bool covers_unsettled_cell(const decoding *self, int64_t first) {
    const gs_cells cells = covered(self, first);
    return memchr(self->settled + cells.first, false, (size_t)(cells.end - cells.first));
}

// Windows start at the cells whose number since 1970 is a multiple of the stride, so they do not
// depend on where a stretch begins. Those of an earlier pass, if any, were `earlier` cells apart.
static void cover_cells(decoding *self, int64_t stride, int64_t earlier) {
    const int64_t earliest = self->cells.first - self->decoder->estimator.outputs + 1;
    int64_t firsts[GS_WINDOWS_AT_ONCE], count = 0;
    for (int64_t number = gs_floor_div(earliest + self->offset + stride - 1, stride) * stride;
         number - self->offset < self->cells.end; number += stride) {
        if ((earlier && number % earlier == 0) ||
            !covers_unsettled_cell(self, number - self->offset))
            continue;
        firsts[count++] = number - self->offset;
        if (count == GS_WINDOWS_AT_ONCE) {
            run_windows(self, firsts, count);
            count = 0;
        }
    }
    if (count)
        run_windows(self, firsts, count);
}

static void cover_run(decoding *self, int64_t stride) {
    const gs_decoder *decoder = self->decoder;
    const int64_t sparse = decoder->estimator.outputs / 2 / stride * stride;
    if (!decoder->skip_idle || !decoder->hard_gate || sparse <= stride) {
        cover_cells(self, stride, 0);
        return;
    }
    cover_cells(self, sparse, 0);
    for (int64_t cell = self->cells.first; cell < self->cells.end; cell++) {
        self->settled[cell] = true;
        for (int a = 0; a < decoder->coding.appliances; a++)
            self->settled[cell] &= self->votes[a][cell].open <= IDLE_GATE_SUM;
    }
    cover_cells(self, stride, sparse);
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

static void estimate_cell(const decoding *self, int64_t cell,
                          gs_estimate (*estimates)[GS_STRETCH_CELLS]) {
    const int appliances = self->decoder->coding.appliances;
    float total = 0;
    for (int a = 0; a < appliances; a++) {
        estimates[a][cell] = combine_votes(self, &self->votes[a][cell]);
        total += estimates[a][cell].watts;
    }
    for (int a = 0; appliances > 1 && total > self->mains[cell] && a < appliances; a++)
        estimates[a][cell].watts *= self->mains[cell] / total;
}

void gs_decode(const gs_decoder *decoder, const gs_stretch *stretch, gs_cells cells,
               gs_estimate (*estimates)[GS_STRETCH_CELLS]) {
    GS_SCRATCH(scratch);
    const int64_t outputs = decoder->estimator.outputs, appliances = decoder->coding.appliances;
    const int64_t stride = outputs < decoder->coding.window ? outputs : decoder->stride;
    const int64_t most_votes = gs_ceil_div(outputs, stride);
    float *watts =
        gs_alloc_unset(scratch, appliances * (cells.end - cells.first) * most_votes, sizeof *watts);
    decoding self = {decoder, stretch->watts[GS_MAINS], gs_floor_div(stretch->start, stretch->step),
                     gs_alloc(scratch, appliances, sizeof *self.votes),
                     GS_NEW(scratch, bool, GS_STRETCH_CELLS)};
    for (int a = 0; a < appliances; a++)
        for (int64_t cell = cells.first; cell < cells.end; cell++, watts += most_votes)
            self.votes[a][cell].watts = watts;
    for (; self.run.first < cells.end; self.run.first = ++self.run.end) {
        while (self.run.end < GS_STRETCH_CELLS && !isnan(self.mains[self.run.end]))
            self.run.end++;
        self.cells =
            (gs_cells){gs_max(self.run.first, cells.first), gs_min(self.run.end, cells.end)};
        if (self.cells.first < self.cells.end)
            cover_run(&self, stride);
    }
    for (int64_t cell = cells.first; cell < cells.end; cell++)
        estimate_cell(&self, cell, estimates);
}
