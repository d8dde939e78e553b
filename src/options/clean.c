#include "options/clean.h"

#define AT(member) offsetof(gs_clean_options, member)

const gs_option gs_clean_option_table[] = {
    {"max-missing", GS_REAL, AT(max_missing), "SHARE", "1", 0, 1,
     "leave meters that lack more than this share of readings out of training"},
    {0},
};
