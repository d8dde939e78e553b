#include "src/evidence/reasons.h"

#include "src/evidence/topics.h"
#include "src/features/arrays.h"
#include "src/features/history.h"
#include "src/features/records.h"
#include "src/page/figure.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// Less than this is not worth a sentence: a change in use, and a share of the readings.
static const double NOTABLE_CHANGE = 0.2, NOTABLE_SHARE = 0.1;

// How one feature is put into words.
typedef struct {
    int64_t topic; // a gs_topic, or a higher number for a feature that is a topic by itself
    gs_side side;
    const char *sentence; // with {} for the value; null if it is never quoted
    const char *unit;     // as in gs_feature; null if unknown
} wording;

struct gs_reason_writer {
    const gs_population *population;
    const gs_columns *readings;
    int64_t features;
    wording *wordings;
};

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

static const char *word_trend(gs_pool *pool, const gs_population *population,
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
    const int64_t quarter = calendar->steps / 4;
    const double others =
        population->has_season
            ? gs_mean_of_observed(population->season + calendar->steps - quarter, quarter) /
                  gs_mean_of_observed(population->season, quarter)
            : 1;
    if (!(early > 0 && late < (1 - NOTABLE_CHANGE) * fmin(others, 1) * early))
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

static bool stands_out(const gs_population *population, int64_t column, gs_side side,
                       double value) {
    const double typical = population->typical[column];
    if (fabs(value - typical) <= NOTABLE_CHANGE * fmax(fabs(value), fabs(typical)))
        return false;
    return (side != GS_ABOVE && value < population->low[column]) ||
           (side != GS_BELOW && value > population->high[column]);
}

// Null if it would read much like the typical meter's figure.
static const char *quote(gs_pool *pool, const gs_reason_writer *writer, int64_t column,
                         double value) {
    const char *sentence = writer->wordings[column].sentence, *unit = writer->wordings[column].unit;
    const double typical = writer->population->typical[column];
    const gs_figure own = unit ? word_value(unit, value) : gs_amount(value);
    const gs_figure usual = unit ? word_value(unit, typical) : gs_amount(typical);
    const bool slight = unit && !strcmp(unit, "share") && fabs(value - typical) < NOTABLE_SHARE;
    if (slight || !strcmp(own.text, usual.text))
        return NULL;
    const char *slot = strrchr(sentence, '{');
    const bool energy = unit && !strcmp(unit, "kWh");
    return gs_format(pool, "%.*s%s%s%s%s", (int)(slot - sentence), sentence, own.text,
                     energy ? gs_format(pool, " kWh %s", gs_per_step(pool, writer->readings)) : "",
                     slot + 2,
                     isnan(typical) ? "" : gs_format(pool, " (typical meter: %s)", usual.text));
}

// Of events, only the count of a type that has no innocent meaning is quoted. Else null.
static const char *word_event(gs_pool *pool, const char *name) {
    const char *suffix = strrchr(name, '_'), *type = name + strlen(GS_EVENT_PREFIX);
    if (strncmp(name, GS_EVENT_PREFIX, strlen(GS_EVENT_PREFIX)) != 0 || suffix < type ||
        strcmp(suffix, "_count") != 0)
        return NULL;
    type = gs_format(pool, "%.*s", (int)(suffix - type), type);
    return gs_event_has_meaning(type)
               ? NULL
               : gs_format(pool, "events of the type %s in the latest year: {}", type);
}

// A feature without a topic, such as a column of the user's own table, is a topic by itself.
static wording word_feature(gs_pool *pool, const char *name, int64_t column, bool is_own_table) {
    wording alone = {GS_TOPICS + column, GS_EITHER_SIDE, gs_format(pool, "%s is {}", name)};
    if (is_own_table)
        return alone;
    const char *event = word_event(pool, name);
    if (event)
        return (wording){GS_TOPIC_ALARMS, GS_ABOVE, event};
    int member;
    const gs_feature *feature = gs_profile_feature(name, &member);
    const gs_topic_entry *entry = gs_topic_of(feature ? feature->name : name);
    alone.unit = feature ? feature->unit : entry && entry->topic == GS_TOPIC_PEERS ? "ratio" : NULL;
    if (entry)
        return (wording){entry->topic, entry->side, entry->sentence, alone.unit};
    alone.sentence = gs_format(pool, "%s is {}", gs_feature_title(pool, name));
    return alone;
}

gs_reason_writer *gs_reason_writer_create(gs_pool *pool, const gs_population *population,
                                          const gs_columns *features, const gs_columns *readings) {
    const gs_reason_writer writer = {population, readings, features->steps,
                                     GS_NEW(pool, wording, features->steps)};
    for (int64_t f = 0; f < features->steps; f++)
        writer.wordings[f] =
            word_feature(pool, features->names[f], f, readings->kind == GS_NAMED_COLUMNS);
    return gs_copy(pool, &writer, 1, sizeof writer);
}

static void weigh_feature(gs_pool *pool, const gs_reason_writer *writer, int64_t column,
                          float value, double contribution, candidate *candidates) {
    const wording *words = &writer->wordings[column];
    candidate *topic = &candidates[words->topic];
    topic->weight += contribution;
    if (!words->sentence || contribution <= topic->quoted_weight ||
        !stands_out(writer->population, column, words->side, value))
        return;
    const char *sentence = quote(pool, writer, column, value);
    if (sentence)
        *topic = (candidate){topic->weight, sentence, contribution};
}

gs_reasons gs_reasons_from_model(const gs_reason_writer *writer, const gs_evidence *evidence,
                                 const float *values, const double *contributions,
                                 const char *area_loss) {
    GS_SCRATCH(scratch);
    const int64_t count = GS_TOPICS + writer->features;
    candidate *candidates = GS_NEW(scratch, candidate, count);
    for (int64_t f = 0; f < writer->features; f++)
        weigh_feature(scratch, writer, f, values[f], contributions[f], candidates);
    candidates[GS_TOPIC_TREND].sentence = word_trend(scratch, writer->population, evidence);
    if (area_loss)
        candidates[GS_TOPIC_LINE_LOSS].sentence = area_loss;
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
    add_reason(&reasons, word_trend(scratch, population, evidence));
    if (evidence->zero_share >= NOTABLE_SHARE)
        add_reason(&reasons, gs_format(scratch, "use is zero %s of the time",
                                       gs_percent(evidence->zero_share).text));
    if (evidence->missing_share >=
        NOTABLE_SHARE + gs_mean_of_observed(population->missing, population->calendar.steps))
        add_reason(&reasons, gs_format(scratch, "readings are missing for %s of the period",
                                       gs_percent(evidence->missing_share).text));
    if (evidence->mean < fmin(population->low_level, (1 - NOTABLE_CHANGE) * population->level))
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
