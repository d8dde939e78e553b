#include "src/evidence/reasons.h"

#include "src/evidence/history.h"
#include "src/evidence/topics.h"
#include "src/features/profile.h"
#include "src/page/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Less than this is not worth a sentence: a change in use, and a share of the readings.
static const double NOTABLE_CHANGE = 0.2, NOTABLE_SHARE = 0.1;

typedef struct {
    double weight;        // the sum of its features' contributions
    const char *sentence; // null if none of them can be quoted
    double quoted_weight;
} candidate;

static void add_reason(gs_reasons *reasons, const char *sentence) {
    for (int i = 0; sentence && i < GS_REASONS; i++)
        if (!reasons->sentence[i][0]) {
            snprintf(reasons->sentence[i], GS_SENTENCE_BYTES, "%s", sentence);
            return;
        }
}

static const char *word_course(gs_pool *pool, const gs_population *population,
                               const gs_evidence *evidence) {
    const gs_columns *calendar = &population->calendar;
    if (evidence->onset >= 0)
        return gs_format(pool, "use fell %s from %s%s: %s kWh %s where %s was expected",
                         gs_percent(1 - fmax(evidence->read, 0) / evidence->expected).text,
                         gs_column_name(pool, calendar, evidence->onset),
                         population->has_season ? ", allowing for the season" : "",
                         gs_amount(evidence->read).text, gs_per_step(pool, calendar),
                         gs_amount(evidence->expected).text);
    const double early = evidence->early, late = evidence->late;
    if (!(fabs(late - early) > NOTABLE_CHANGE * fabs(fmax(early, late))))
        return NULL;
    return gs_format(pool,
                     "use went from %s kWh %s in the period's first quarter to %s in its last",
                     gs_amount(early).text, gs_per_step(pool, calendar), gs_amount(late).text);
}

static gs_figure word_value(const char *unit, double value) {
    if (!strcmp(unit, "share") || !strcmp(unit, "ratio"))
        return gs_percent(value);
    gs_figure figure = gs_amount(*unit ? value : round(value * 100) / 100);
    if (!strcmp(unit, "hour"))
        snprintf(figure.text, sizeof figure.text, "%02.0f:00", floor(value));
    return figure;
}

// Null if the meter has no such figure, or does not differ in it from the typical meter.
static const char *quote(gs_pool *pool, const gs_reason_context *context, const char *sentence,
                         const char *unit, double value, double typical) {
    const gs_figure own = unit ? word_value(unit, value) : gs_amount(value);
    const gs_figure usual = unit ? word_value(unit, typical) : gs_amount(typical);
    if (!sentence || isnan(value) || !strcmp(own.text, usual.text))
        return NULL;
    const char *slot = strrchr(sentence, '{');
    const bool energy = unit && !strcmp(unit, "kWh");
    return gs_format(pool, "%.*s%s%s%s%s", (int)(slot - sentence), sentence, own.text,
                     energy ? gs_format(pool, " kWh %s", gs_per_step(pool, context->readings)) : "",
                     slot + 2,
                     isnan(typical) ? "" : gs_format(pool, " (typical meter: %s)", usual.text));
}

// A feature without a topic, such as a column of the user's own table, is a topic by itself.
static void weigh_feature(gs_pool *pool, const gs_reason_context *context, int64_t column,
                          float value, double contribution, candidate *candidates) {
    const char *name = context->features->names[column];
    int member;
    const gs_feature *feature =
        context->readings->kind == GS_NAMED_COLUMNS ? NULL : gs_profile_feature(name, &member);
    const gs_topic_entry *entry = feature ? gs_topic_of(feature->name) : NULL;
    candidate *topic = &candidates[entry ? entry->topic : GS_TOPICS + column];
    topic->weight += contribution;
    if (contribution <= topic->quoted_weight)
        return;
    const char *wording =
        entry ? entry->sentence
              : gs_format(pool, "%s is {}", feature ? gs_feature_title(pool, name) : name);
    const char *sentence = quote(pool, context, wording, feature ? feature->unit : NULL, value,
                                 context->population->typical[column]);
    if (sentence)
        *topic = (candidate){topic->weight, sentence, contribution};
}

gs_reasons gs_reasons_from_model(const gs_reason_context *context, const gs_evidence *evidence,
                                 const float *values, const double *contributions) {
    GS_SCRATCH(scratch);
    const int64_t count = GS_TOPICS + context->features->steps;
    candidate *candidates = GS_NEW(scratch, candidate, count);
    for (int64_t f = 0; f < context->features->steps; f++)
        weigh_feature(scratch, context, f, values[f], contributions[f], candidates);
    candidates[GS_TOPIC_COURSE].sentence = word_course(scratch, context->population, evidence);
    gs_reasons reasons = {0};
    for (int i = 0; i < GS_REASONS; i++) {
        candidate none = {0}, *best = &none;
        for (candidate *topic = candidates; topic < candidates + count; topic++)
            if (topic->sentence && topic->weight > best->weight)
                best = topic;
        add_reason(&reasons, best->sentence);
        best->sentence = NULL;
    }
    return reasons;
}

gs_reasons gs_reasons_from_readings(const gs_population *population, const gs_evidence *evidence) {
    GS_SCRATCH(scratch);
    gs_reasons reasons = {0};
    add_reason(&reasons, word_course(scratch, population, evidence));
    if (evidence->zero_share >= NOTABLE_SHARE)
        add_reason(&reasons, gs_format(scratch, "use is zero %s of the time",
                                       gs_percent(evidence->zero_share).text));
    if (evidence->missing_share >= NOTABLE_SHARE)
        add_reason(&reasons, gs_format(scratch, "readings are missing for %s of the period",
                                       gs_percent(evidence->missing_share).text));
    if (!isnan(evidence->mean + population->level))
        add_reason(&reasons, gs_format(scratch, "average use is %s kWh %s (typical meter: %s)",
                                       gs_amount(evidence->mean).text,
                                       gs_per_step(scratch, &population->calendar),
                                       gs_amount(population->level).text));
    return reasons;
}

const char *gs_condition_note(gs_pool *pool, const gs_columns *history,
                              const gs_evidence *evidence) {
    static const char *const notes[][2] = {
        [GS_SILENT] = {"no readings", "may be a dead meter"},
        [GS_NO_USE] = {"no use", "may be vacant or a dead meter"},
        [GS_STUCK] = {"the same reading", "may be a dead meter or estimated bills"},
        [GS_STANDBY] = {"low and even use", "may be vacant"}};
    if (evidence->condition == GS_IN_USE)
        return NULL;
    const char *const *note = notes[evidence->condition];
    return gs_format(pool, "%s since %s: %s", note[0],
                     gs_column_name(pool, history, evidence->since), note[1]);
}

const char *gs_feature_title(gs_pool *pool, const char *column) {
    int member;
    const gs_feature *feature = gs_profile_feature(column, &member);
    return feature ? gs_format(pool, "%s (%s)", feature->meaning, column) : column;
}
