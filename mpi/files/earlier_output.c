#include "mpi/files/earlier_output.h"

#include "src/base/numeric.h"
#include "src/schema/names.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <zlib.h>

enum { START_BYTES = 4096, LONGEST_PLACEHOLDER = 255 };
static const char MARK[] = "user.gridsift.output", ANY_MAKER[] = "result";

// How the outputs begin: patterns for the first line, and for the text after it. A result can be
// made again, so any output may replace it, but readings only by the option that wrote them. These
// also hold for a copy, and on a file system without attributes. None uses +() or *(), for which
// fnmatch would recurse on every byte.
static const struct {
    const char *makers, *first_line, *rest;
} OUTPUTS[] = {
    {"*", "rank,meter_id,probability,*", "*"},
    {"*", "rank,area,meters,*", "*"},
    {"*", "method,table,train_share,*", "*"},
    {"*", "method,trained_before,*", "*"},
    {"*", "?(house,)time,watts,on_probability*", "*"},
    {"*", "?(house,)time,*,other", "*"},
    {"nilm apply --daily", "house,date,hours,mains_kwh,*", "*"},
    {"*", "meter_id,log_odds,*", "*"},
    {"export --output", "meter_id,mean,minimum,p10,p25,median,*", "*"},
    {"inject --output", "meter_id,label,*injected_attack,*", "*"},
    {"simulate --*", "*", "@(M00[0-9][0-9]|T00)[0-9][0-9][0-9][0-9][0-9],*"},
    {"simulate --output", "meter_id,label,area_key,injected_attack,*", "*"},
    {"*", "<!doctype html>*", "*"},
    {"*", "<svg *", "*"},
    {"*", "{*\"learner\"*", "*"},
    {"*", "{", "*\"ranks\"*"},
};

// The size and the time show whether something else has since been written into the same file.
static const char *mark_for(gs_pool *pool, const char *path, const char *maker) {
    struct stat file = {0};
    stat(path, &file);
    return gs_format(pool, "%s, %jd bytes, at %jd.%09ld", maker, (intmax_t)file.st_size,
                     (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

void gs_mark_as_output(const char *path, const char *only_maker) {
    GS_SCRATCH(scratch);
    const char *mark = mark_for(scratch, path, only_maker ? only_maker : ANY_MAKER);
    setxattr(path, MARK, mark, strlen(mark), 0);
}

static bool is_marked(const char *path, const char *maker) {
    GS_SCRATCH(scratch);
    char mark[256] = "";
    return getxattr(path, MARK, mark, sizeof mark - 1) > 0 &&
           (!strcmp(mark, mark_for(scratch, path, ANY_MAKER)) ||
            !strcmp(mark, mark_for(scratch, path, maker)));
}

// One short line without a separator holds no table.
static bool is_placeholder(const char *start, int size) {
    return size < LONGEST_PLACEHOLDER && (int)strcspn(start, ",;\t|\n") >= size - 1;
}

// Crews write what they found into a copy of the list, in a column of their own.
static bool is_list_with_findings(const char *header) {
    GS_SCRATCH(scratch);
    char *rest = gs_format(scratch, "%s", header);
    if (strcmp(strsep(&rest, ","), "rank") != 0)
        return false;
    while (rest)
        if (gs_name_among(gs_cell_of(strsep(&rest, ",")),
                          GS_LABEL_NAMES "|outcome|result|date|found|findings|inspected") >= 0)
            return true;
    return false;
}

static bool starts_as_output(const char *start, const char *maker) {
    GS_SCRATCH(scratch);
    const int length = (int)strcspn(start, "\r\n");
    const char *first_line = gs_format(scratch, "%.*s", length, start);
    const char *rest = start + length + strspn(start + length, "\r\n");
    for (int i = 0; i < GS_COUNT(OUTPUTS); i++)
        if (!fnmatch(OUTPUTS[i].makers, maker, 0) &&
            !fnmatch(OUTPUTS[i].first_line, first_line, FNM_EXTMATCH | FNM_CASEFOLD) &&
            !fnmatch(OUTPUTS[i].rest, rest, FNM_EXTMATCH))
            return !is_list_with_findings(first_line);
    return false;
}

gs_status gs_find_earlier_output(const char *path, const char *maker, bool *found,
                                 gs_error *error) {
    if ((*found = is_marked(path, maker)))
        return GS_OK;
    char start[START_BYTES + 1] = "";
    gzFile file = gzopen(path, "rb");
    const int size = file ? gzread(file, start, START_BYTES) : -1, cause = errno;
    int problem = Z_ERRNO;
    if (file)
        gzerror(file, &problem);
    gzclose(file);
    if (problem == Z_ERRNO)
        return GS_FAIL(error, "%s: cannot read it, to see whether it may be replaced: %s", path,
                       strerror(cause));
    *found = size >= 0 && (is_placeholder(start, size) || starts_as_output(start, maker));
    return GS_OK;
}
