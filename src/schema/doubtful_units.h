// Units that are written so that a reader cannot know their size.
#pragma once

#include <stdbool.h>

// Whether it has mWh or mW, which is a thousandth by the rules, and a million by a common slip.
bool gs_writes_milli_or_mega(const char *text);
// Whether it has a factor, as in "x1000 kWh", "kWh/100" or "kWh (thousands)". Such words say that
// the numbers must be multiplied, or just as often that they were.
bool gs_writes_scale(const char *text);

// Whether it is such as "multiplier" or "CT ratio", and not such as "power factor".
bool gs_names_a_factor(const char *name);
