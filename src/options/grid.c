#include "src/options/grid.h"

#define AT(member) offsetof(gs_grid_options, member)

const gs_option gs_grid_option_table[] = {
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
