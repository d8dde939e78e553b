// One row of an option table. The tables yield the parser, the help, the manual page, the
// completions, and the options that a model records.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    GS_FLAG,        // bool; takes no value on the command line
    GS_INT,         // int64_t within [least, most]
    GS_REAL,        // double within [least, most]
    GS_CHOICE,      // int: the position of the word in `argument`, which reads "one|two|three"
    GS_TEXT,        // const char *
    GS_PATH,        // const char *: a file to read; no model records its name
    GS_OUTPUT_PATH, // const char *: a file to write, which is checked before the work starts
    GS_LIST,        // gs_list: the option may be repeated
    GS_SIZES,       // gs_sizes: whole numbers within [least, most], joined by commas
} gs_option_kind;

// What an option of the kind GS_OUTPUT_PATH writes. A file of another kind is never replaced.
typedef enum {
    GS_WRITES_TABLE,
    GS_WRITES_DOCUMENT,
    GS_WRITES_DATA_SET,
    GS_WRITES_MODEL,
    GS_WRITES_CHECKPOINT
} gs_output_kind;

enum { GS_MOST_ITEMS = 32 };

typedef struct {
    int count;
    const char *items[GS_MOST_ITEMS];
} gs_list;

typedef struct {
    int count;
    int64_t items[GS_MOST_ITEMS];
} gs_sizes;

// The members are in the order in which a table reads best.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
typedef struct {
    const char *name; // without the dashes; null ends a table
    gs_option_kind kind;
    size_t offset;        // within the group's struct
    const char *argument; // as the help shows it
    const char *initial;  // as a user would type it; null where the method chooses
    double least, most;
    const char *help;
    gs_output_kind writes;
} gs_option;

// A number or choice without an initial value is unset, so that each method can supply its own.
enum { GS_UNSET = -1 };

static inline int64_t gs_int_or(int64_t option, int64_t otherwise) {
    return option == GS_UNSET ? otherwise : option;
}

static inline double gs_real_or(double option, double otherwise) {
    return option == GS_UNSET ? otherwise : option;
}
