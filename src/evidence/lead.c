#include "src/evidence/lead.h"

#include "src/features/innocence.h"

static const char *date_of(gs_pool *pool, int32_t day) {
    return gs_format(pool, "%s", gs_format_time((int64_t)day * GS_DAY, false).text);
}

const char *gs_last_inspection_date(gs_pool *pool, const gs_background *background) {
    return background->inspection_day ? date_of(pool, background->inspection_day) : NULL;
}

const char *gs_last_outcome(const gs_background *background) {
    return !background->inspection_day       ? NULL
           : background->outcome == GS_THIEF ? "theft"
                                             : "no theft";
}

int gs_background_notes(gs_pool *pool, const gs_background *background,
                        const char *notes[GS_MOST_NOTES]) {
    int count = 0;
    if (background->drawn_by_lot)
        notes[count++] = "drawn by lot";
    if (background->standing == GS_TOO_SPARSE)
        notes[count++] = "not enough data";
    else if (background->standing == GS_INSPECTED_LATELY)
        notes[count++] = "inspected lately";
    else if (background->label == GS_THIEF)
        notes[count++] = background->inspection_day && background->standing == GS_CANDIDATE
                             ? "theft was found here before"
                             : "known thief";
    if (background->cause && background->standing != GS_TOO_SPARSE)
        notes[count++] =
            gs_explanation_note(pool, background->cause, date_of(pool, background->cause_day));
    return count;
}

int gs_lead_notes(gs_pool *pool, const gs_lead *lead, const gs_columns *history,
                  const char *notes[GS_MOST_NOTES]) {
    int count = gs_background_notes(pool, &lead->background, notes);
    const char *condition = gs_condition_note(pool, history, &lead->evidence);
    // A history that has only just begun is not silent.
    const bool is_new = lead->background.cause == GS_NEW_HISTORY ||
                        lead->background.standing == GS_INSPECTED_LATELY;
    if (condition && lead->background.cause != GS_STANDING_EMPTY &&
        !(is_new && lead->evidence.condition == GS_SILENT))
        notes[count++] = condition;
    if (lead->evidence.onset < 0 && lead->evidence.unbilled_kwh > 0 && !lead->evidence.from_balance)
        notes[count++] = "no fall shows, so the kWh assume a usual theft";
    if (lead->is_unsuspected)
        notes[count++] = "nothing marks it as a suspect";
    else if (!lead->from_model)
        notes[count++] = lead->reasons.sentence[0][0]
                             ? "reasons are from the readings, not from the model"
                             : "no reason can be given";
    return count;
}

const char *gs_lead_onset(gs_pool *pool, const gs_lead *lead, const gs_columns *history) {
    return lead->evidence.onset < 0 ? "" : gs_column_name(pool, history, lead->evidence.onset);
}
