// What appliances are called, and when they count as on.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Names of the mains, as a list for gs_name_among (src/schema/names.h).
#define GS_MAINS_NAMES                                                                             \
    "aggregate|mains|main|use|total|wholehouse|housetotal|totalpower|aggregatepower|mainspower|"   \
    "aggregatew|mainsw|activepower|globalactivepower|usage|power|watts"

// The most channels that are summed to one.
enum { GS_MOST_PARTS = 32 };
// In one model.
enum { GS_MOST_APPLIANCES = 16 };

typedef struct {
    int count;
    int64_t at[GS_MOST_PARTS];
} gs_channels;

// The channels that have the wanted name; failing that, its best synonym; failing that, either of
// them followed by a digit, as in air1 and air2.
gs_channels gs_find_channels(const char *const *names, int64_t count, const char *wanted);

// The usual power above which an appliance of this name counts as on, in steps of so many
// seconds.
double gs_usual_on_watts(const char *appliance, int64_t step);
// Whether two names would find the same channels.
bool gs_same_appliance(const char *left, const char *right);

// What REFIT's publishers list on a plug (1 to 9) of a house, if it is a known appliance; or null.
const char *gs_refit_appliance(int house, int plug);
