#include "src/options/houses.h"

#define AT(member) offsetof(gs_houses_options, member)

const gs_option gs_houses_option_table[] = {
    {"time-column", GS_TEXT, AT(text.time_column), "NAME", .help = "the column of times"},
    {"mains-column", GS_TEXT, AT(mains_column), "NAME",
     .help = "the column or channel of the whole house's power"},
    {"appliance-column", GS_TEXT, AT(appliance_column), "NAME",
     .help = "the appliance's column or channel, if it goes by another name"},
    {"home", GS_TEXT, AT(home), "ID", .help = "use only this home of a file that holds many"},
    {"date-order", GS_CHOICE, AT(text.date_order), "ymd|mdy|dmy",
     .help = "how to read dates such as 01/02/2014, if the file does not show it"},
    {"decimal", GS_CHOICE, AT(text.decimal), "point|comma",
     .help = "the decimal mark, if the file does not show it"},
    {"encoding", GS_TEXT, AT(text.encoding), "NAME",
     .help = "of text that is not UTF-8, such as GB18030 or UTF-16"},
    {"from", GS_TEXT, AT(text.from), "DATE",
     .help = "the first day or time to use, as the file writes it"},
    {"to", GS_TEXT, AT(text.to), "DATE", .help = "the last day or time to use"},
    {"most-watts", GS_REAL, AT(most_watts), "WATTS", "24000", 1, 1e9,
     "a higher reading is a false spike, and is dropped"},
    {"stuck-hours", GS_REAL, AT(stuck_hours), "HOURS", "2", 0, 1e6,
     "mains that keep one value for this long are a stuck meter, and become a gap (0: never)"},
    {0},
};
