// Features that say nearly the same thing share a topic, so that a suspect's reasons differ.
#pragma once

typedef enum {
    GS_TOPIC_TREND, // falls, rises and trends
    GS_TOPIC_LEVEL,
    GS_TOPIC_BASE_LOAD,
    GS_TOPIC_PEAKS,
    GS_TOPIC_SPREAD,
    GS_TOPIC_ZEROS,
    GS_TOPIC_NEGATIVES,
    GS_TOPIC_REPEATS,
    GS_TOPIC_ROUNDING,
    GS_TOPIC_GAPS,
    GS_TOPIC_JUMPS,
    GS_TOPIC_WEEK,
    GS_TOPIC_RHYTHM,
    GS_TOPIC_YEAR,
    GS_TOPIC_DAY,
    GS_TOPIC_LINE_LOSS,
    GS_TOPIC_ALARMS,
    GS_TOPIC_PEERS,
    GS_TOPIC_RECORD,
    GS_TOPIC_NONE, // never given as a reason
    GS_TOPICS
} gs_topic;

// The side of the other meters on which a value speaks for theft.
typedef enum { GS_EITHER_SIDE, GS_BELOW, GS_ABOVE } gs_side;

// The members are in the order in which a table reads best.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
typedef struct {
    gs_topic topic;
    const char *features; // names of features or of their families, with spaces between
    // What a crew is told, with {} for the value. Null for features that are too technical to
    // quote, which only add weight to their topic.
    const char *sentence;
    gs_side side;
} gs_topic_entry;

// Null for a feature that has no topic.
const gs_topic_entry *gs_topic_of(const char *feature);
