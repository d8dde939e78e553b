#pragma once

// The linker's --wrap sends calls of NAME to probe_NAME, and real_NAME to the library.
#define PROBE(type, name, parameters)                                                              \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type probe_##name parameters __asm__("__wrap_" #name);                                         \
    type probe_##name parameters
