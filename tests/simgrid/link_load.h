// What the simulated network carried, whatever MPI's algorithms made of the program's calls.
#pragma once

#include <stdbool.h>

// The bytes that have left the busiest node since the first call. 0 outside SimGrid.
double busiest_link_bytes(bool is_first_call);
