// The probes are linked into a second build of the program, and wake on variables of the
// environment.
#pragma once

#include <stdlib.h>

// Around each repeated command. Only in between can calls fail.
void begin_counting_calls(void);
void end_counting_calls(void);

// A program that uses the library. Its words are as main's, and it returns an exit status.
int run_host(char **words);

// The linker's --wrap sends the program's own calls of NAME to probe_NAME, and real_NAME to NAME.
#define PROBE(type, name, parameters)                                                              \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type probe_##name parameters __asm__("__wrap_" #name);                                         \
    type probe_##name parameters

// Takes the place of a function of the C library, also for HDF5, MPI-IO and zlib.
#define STAND_IN(type, name, parameters)                                                           \
    type probe_##name parameters __asm__(#name);                                                   \
    type probe_##name parameters

static inline long environment_number(const char *name, long unset) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : unset;
}

static inline long own_rank(void) {
    return environment_number("OMPI_COMM_WORLD_RANK", 0);
}
