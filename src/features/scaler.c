#include "src/features/scaler.h"

#include "src/base/vector_math.h"

#include <math.h>

enum { SCALE_MEMBERS = sizeof(gs_scale) / sizeof(float) };
// Keeps squares and sums of absurd readings finite.
static const float LARGEST_RESULT = 1e15f;

void gs_scaler_save(const gs_scaler *scaler, gs_state *group) {
    gs_state_put_int(group, "kind", scaler->kind);
    gs_state_put(group, "scales", GS_F32, scaler->sets, SCALE_MEMBERS, scaler->scales);
    if (scaler->kind == GS_SCALE_QUANTILE)
        gs_state_put(group, "knots", GS_F32, scaler->sets, GS_SCALER_KNOTS, scaler->knots);
}

gs_status gs_scaler_open(const gs_state *group, const gs_columns *columns, gs_scaler *scaler,
                         gs_error *error) {
    const int64_t sets = columns->kind == GS_NAMED_COLUMNS ? columns->steps : 1;
    int64_t kind;
    const gs_state *scales, *knots = NULL;
    GS_TRY(gs_state_get_int(group, "kind", 0, GS_SCALINGS - 1, &kind, error));
    GS_TRY(gs_state_get_finite(group, "scales", GS_F32, sets, SCALE_MEMBERS, &scales, error));
    if (kind == GS_SCALE_QUANTILE)
        GS_TRY(gs_state_get_finite(group, "knots", GS_F32, sets, GS_SCALER_KNOTS, &knots, error));
    *scaler = (gs_scaler){.kind = kind,
                          .steps = columns->steps,
                          .sets = sets,
                          .scales = scales->data,
                          .knots = knots ? knots->data : NULL};
    return GS_OK;
}

GS_VECTORISED static void take_logarithms(const float *x, int64_t count, float knee, float *out) {
    const float per_knee = 1 / knee;
    for (int64_t i = 0; i < count; i++) {
        const float logarithm = copysignf(gs_log(1 + fabsf(x[i]) * per_knee), x[i]);
        out[i] = isnan(x[i]) ? x[i] : logarithm;
    }
}

// Finds x among the knots by binary search, and interpolates. A value that many rows share, such as
// zero, equals several knots and takes the lowest of them.
static float share_below(const float *knots, float x) {
    if (!(x > knots[0]))
        return isnan(x) ? x : 0;
    if (x > knots[GS_SCALER_KNOTS - 1])
        return 1;
    int below = 0;
    for (int stride = GS_SCALER_KNOTS / 2; stride; stride /= 2)
        below += knots[below + stride] < x ? stride : 0;
    const double within = ((double)x - knots[below]) / ((double)knots[below + 1] - knots[below]);
    return (float)((below + within) / (GS_SCALER_KNOTS - 1));
}

// Returns the transformed row: `out`, or `row` itself if the kind has no transform.
static const float *transform(const gs_scaler *scaler, const float *row, float *out) {
    const int64_t per_set = scaler->steps / scaler->sets;
    switch (scaler->kind) {
    case GS_SCALE_LOG:
    case GS_SCALE_LOG_MINMAX:
        for (int64_t set = 0; set < scaler->sets; set++)
            take_logarithms(row + set * per_set, per_set, scaler->scales[set].knee,
                            out + set * per_set);
        return out;
    case GS_SCALE_QUANTILE:
        for (int64_t i = 0; i < scaler->steps; i++)
            out[i] = share_below(scaler->knots + (per_set == 1 ? i : 0) * GS_SCALER_KNOTS, row[i]);
        return out;
    default:
        return row;
    }
}

GS_INLINE float shift_and_scale(float x, gs_scale scale, bool fill) {
    x = (x - scale.shift) * scale.factor;
    x = x > LARGEST_RESULT ? LARGEST_RESULT : x;
    x = x < -LARGEST_RESULT ? -LARGEST_RESULT : x;
    return isnan(x) ? (fill ? scale.mean : NAN) : x;
}

GS_VECTORISED static void scale(const gs_scaler *scaler, const float *row, bool fill, float *out) {
    const float *transformed = transform(scaler, row, out);
    const gs_scale shared = scaler->scales[0];
    if (scaler->sets == 1)
        for (int64_t i = 0; i < scaler->steps; i++)
            out[i] = shift_and_scale(transformed[i], shared, fill);
    else
        for (int64_t i = 0; i < scaler->steps; i++)
            out[i] = shift_and_scale(transformed[i], scaler->scales[i], fill);
}

void gs_scale_row(const gs_scaler *scaler, const float *row, float *out) {
    scale(scaler, row, false, out);
}

void gs_scale_and_fill_row(const gs_scaler *scaler, const float *row, float *out) {
    scale(scaler, row, true, out);
}
