#include "src/schema/value_words.h"

#include "src/schema/names.h"

gs_value_meaning gs_meaning_of_value(const char *value) {
    if (gs_name_has_word(value, "missing|invalid|error|failed|void|bad|cancelled|rejected|"
                                "unavailable|缺失|无效") ||
        gs_name_among(gs_cell_of(value), "nodata") >= 0)
        return GS_LOST_READING;
    // Of OBIS codes, 1.8 and 1.29 are energy taken; 2 is that fed in, and 3 to 8 are reactive.
    if (gs_names_other_unit(value) ||
        gs_cell_matches(gs_cell_of(value), "2.8.*,*:2.8.*,*:2.29.*,3.8.*,*:3.8.*,*:3.29.*,4.8.*,*:"
                                           "4.8.*,*:4.29.*,*:5.8.*,*:6.8.*,*:7.8.*,*:8.8.*") ||
        gs_name_has_word(value, "gas|gaz|water|heat|steam|export|exported|generation|generated|"
                                "production|injection|surplus|feedin|received|returned|einspeisung|"
                                "teruglevering|反向"))
        return GS_OTHER_CHANNEL;
    const gs_cell cell = gs_cell_of(value);
    const bool sound =
        (gs_cell_is_blank(cell) && *value != '?') ||
        gs_name_among(cell,
                      "a|e|actual|estimated|estimate|est|measured|metered|real|valid|validated|"
                      "ok|good|substituted|substitute|final|corrected|interpolated|"
                      "peak|onpeak|offpeak|midpeak|shoulder|day|night|正常|峰|平|谷|尖") >= 0;
    return sound ? GS_SOUND_READING : GS_UNKNOWN_WORDS;
}
