#include "src/evidence/lead.h"

int gs_lead_notes(gs_pool *pool, const gs_lead *lead, const gs_columns *history,
                  const char *notes[GS_MOST_NOTES]) {
    int count = 0;
    const char *condition = gs_condition_note(pool, history, &lead->evidence);
    if (lead->known_thief)
        notes[count++] = "known thief";
    if (condition)
        notes[count++] = condition;
    if (lead->evidence.onset < 0 && lead->evidence.unbilled_kwh > 0)
        notes[count++] = "no fall shows, so the kWh assume a usual theft";
    if (!lead->from_model)
        notes[count++] = lead->reasons.sentence[0][0]
                             ? "reasons are from the readings, not from the model"
                             : "no reason can be given";
    return count;
}

const char *gs_lead_onset(gs_pool *pool, const gs_lead *lead, const gs_columns *history) {
    return lead->evidence.onset < 0 ? "" : gs_column_name(pool, history, lead->evidence.onset);
}
