#include "src/options/input.h"

#define AT(member) offsetof(gs_input_options, member)

const gs_option gs_input_option_table[] = {
    {"labels", GS_PATH, AT(labels), "FILE", .help = "labels in a file of their own"},
    {"id-column", GS_TEXT, AT(id_column), "NAME", .help = "the column of meter IDs"},
    {"time-column", GS_TEXT, AT(time_column), "NAME", .help = "a long file's column of times"},
    {"value-column", GS_TEXT, AT(value_column), "NAME", .help = "a long file's column of readings"},
    {"label-column", GS_TEXT, AT(label_column), "NAME",
     .help = "the column of labels (none: there is no such column)"},
    {"count-column", GS_TEXT, AT(count_column), "NAME",
     .help = "the column that counts the readings summed in each row"},
    {"date-order", GS_CHOICE, AT(date_order), "ymd|mdy|dmy",
     .help = "how to read dates such as 01/02/2014, if the file does not show it"},
    {"time-zone", GS_TEXT, AT(time_zone), "NAME",
     .help = "put times that have Z or an offset on this clock, such as Europe/Berlin"},
    {"decimal", GS_CHOICE, AT(decimal), "point|comma",
     .help = "the decimal mark, if the file does not show it"},
    {"encoding", GS_TEXT, AT(encoding), "NAME",
     .help = "of text that is not UTF-8, such as GB18030 or UTF-16"},
    {"cumulative", GS_FLAG, AT(cumulative), .help = "the readings are registers, which only rise"},
    {"not-cumulative", GS_FLAG, AT(not_cumulative),
     .help = "the readings are use, even if they only rise"},
    {"step", GS_TEXT, AT(step), "STEP",
     .help = "sum the readings to this step, such as 30min, 1h, 1d, 7d or 1mo"},
    {"from", GS_TEXT, AT(from), "DATE", .help = "the first day to use"},
    {"to", GS_TEXT, AT(to), "DATE", .help = "the last day to use"},
    {0},
};
