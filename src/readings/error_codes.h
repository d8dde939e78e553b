// Numbers that meters and billing systems write where they have no reading.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Of either sign: 999 or more in nines alone, or the limit of an integer of 16, 24 or 32 bits, with
// up to three decimals.
bool gs_is_error_code(float value);

// Makes such readings missing where they are over ten times as large as any other of their sign,
// and returns how many.
int64_t gs_drop_error_codes(float *readings, int64_t steps);
