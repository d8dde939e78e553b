#include "figures.h"
#include "model_input.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    gs_scored *scored;
    int64_t *row;
    int64_t count, total;
} selection;

static selection select_labelled(gs_call *call, const gs_scores *scores, bool trained_on) {
    selection chosen = {GS_NEW(call->pool, gs_scored, scores->data.count),
                        GS_NEW(call->pool, int64_t, scores->data.count), 0, 0};
    for (int64_t i = 0; i < scores->data.count; i++) {
        const gs_meter *meter = &scores->data.meters[i];
        const gs_verdict *verdict = &scores->verdicts[i];
        if (meter->label == GS_UNKNOWN || isnan(verdict->probability) ||
            (verdict->scored_by == GS_SEEN_BY_ALL) != trained_on)
            continue;
        chosen.row[chosen.count] = i;
        chosen.scored[chosen.count++] = (gs_scored){verdict->probability, meter->key, meter->group,
                                                    meter->label == GS_THIEF, verdict->flagged};
    }
    chosen.total = gs_total(call->job->comm, chosen.count);
    return chosen;
}

// Meters that the model was trained on would flatter it, so they count only if there are no others.
static gs_status choose_meters(gs_call *call, const char *input_name, const gs_scores *scores,
                               selection *chosen) {
    const selection unseen = select_labelled(call, scores, false);
    const selection seen = select_labelled(call, scores, true);
    *chosen = unseen.total ? unseen : seen;
    if (!chosen->total)
        return GS_FAIL(&call->job->error,
                       "%s: no meter has both a label and enough readings; give labels with "
                       "--labels or --label-column",
                       input_name);
    if (unseen.total)
        gs_print(call->job, "On %" PRId64 " meters that their model did not see%s:", unseen.total,
                 seen.total
                     ? gs_format(call->pool, " (%" PRId64 " training meters left out)", seen.total)
                     : "");
    else
        gs_print(
            call->job,
            "On %" PRId64 " meters that the model was TRAINED ON, which flatters it:", seen.total);
    json_object_set_new(call->result, "evaluated", json_integer(chosen->total));
    json_object_set_new(call->result, "evaluated_on_training_meters", json_boolean(!unseen.total));
    return GS_OK;
}

static gs_status evaluate(gs_call *call) {
    gs_model_input input;
    GS_TRY(gs_model_input_open(call, &input));
    gs_scores scores;
    GS_TRY(gs_model_score(call->job, call->pool, input.model, &input.rows, &input.readings.calendar,
                          &scores));
    gs_report_census(call, &scores.census, &input.readings.calendar);
    selection chosen;
    GS_TRY(choose_meters(call, input.readings.name, &scores, &chosen));
    const gs_metrics metrics = gs_measure(call->job->comm, chosen.scored, chosen.count);
    gs_report_metrics(call, &metrics, 1);
    gs_report_attacks(call, chosen.scored, chosen.row, chosen.count, scores.data.meters);
    return GS_OK;
}

const gs_command gs_evaluate_command = {
    .name = "evaluate",
    .arguments = "MODEL INPUT...",
    .summary = "Measure a model on labelled meters.",
    .least_arguments = 2,
    .most_arguments = GS_ANY,
    .groups = GS_INPUT_OPTIONS | GS_GRID_OPTIONS,
    .run = evaluate,
};
