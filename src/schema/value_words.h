// What the words in a column of statuses or channels say of a reading.
#pragma once

typedef enum {
    GS_UNKNOWN_WORDS,
    GS_SOUND_READING, // actual, estimated, peak, or blank: it counts
    GS_LOST_READING,  // missing, invalid
    GS_OTHER_CHANNEL, // gas, export, reactive
} gs_value_meaning;

gs_value_meaning gs_meaning_of_value(const char *value);
