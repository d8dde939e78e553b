#include "src/options/grid.h"

#define AT(member) offsetof(gs_grid_options, member)

const gs_option gs_grid_option_table[] = {
    {"customers", GS_PATH, AT(customers), "FILE",
     .help = "meter_id, then any numbers and categories, which join the features"},
    {"carry", GS_TEXT, AT(carry), "A,B",
     .help = "columns of --customers that are only copied to the list, such as an address"},
    {"category-columns", GS_TEXT, AT(category_columns), "A,B",
     .help = "columns of --customers whose numbers are codes, such as a postcode"},
    {"events", GS_PATH, AT(events), "FILE",
     .help = "meter_id,date,type; move_in, move_out, solar and meter_swap have a meaning, and any "
             "other type is learned"},
    {"areas", GS_PATH, AT(areas), "FILE", .help = "each meter's transformer area: meter_id,area"},
    {"supply", GS_PATH, AT(supply), "FILE",
     .help = "what each area was supplied, laid out like any readings: area,date,supplied_kwh"},
    {"supply-option", GS_LIST, AT(supply_options), "NAME[=VALUE]",
     .help = "an option of the input that is for --supply alone, such as value-column=P_kW"},
    {"alarms", GS_PATH, AT(alarms), "FILE", .help = "the log of alarms: meter_id,date[,type]"},
    {"categories", GS_PATH, AT(categories), "FILE",
     .help = "each meter's kind of customer, for --category: meter_id,category"},
    {"holidays", GS_PATH, AT(holidays), "FILE", .help = "days to ignore, in a column named date"},
    {0},
};
