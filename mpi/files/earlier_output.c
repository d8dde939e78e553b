#include "mpi/files/earlier_output.h"

#include "src/base/numeric.h"
#include "src/base/pool.h"

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <zlib.h>

static const char MARK[] = "user.gridsift.output";

// How the outputs begin. A result can be made again, so any output may replace it, but readings
// only by the option that wrote them. These also hold for a copy, and on a file system without
// attributes.
static const struct {
    const char *makers, *start;
} OUTPUTS[] = {
    {"*", "rank,meter_id,probability,*"},
    {"*", "rank,area,meters,*"},
    {"*", "method,table,train_share,*"},
    {"*", "method,trained_before,*"},
    {"*", "?(house,)time,@(watts,on_probability*|+([!\n]),other\n*)"},
    {"nilm apply --daily", "house,date,hours,mains_kwh,*"},
    {"*", "@(meter_id,log_odds,*|{*\"learner\"*)"},
    {"inject --output", "meter_id,label,*injected_attack,*"},
    {"simulate --*", "+([!\n])\n@(M00|T00)+([0-9]),*"},
    {"simulate --output", "meter_id,label,area_key,injected_attack,*"},
    {"*", "<!doctype html>*"},
    {"*", "<svg *"},
    {"*", "{*\"ranks\"*"},
};

// The size and the time show whether something else has since been written into the same file.
static const char *mark_for(gs_pool *pool, const char *path, const char *maker) {
    struct stat file = {0};
    stat(path, &file);
    return gs_format(pool, "%s, %jd bytes, at %jd.%09ld", maker, (intmax_t)file.st_size,
                     (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

void gs_mark_as_output(const char *path, const char *maker) {
    GS_SCRATCH(scratch);
    const char *mark = mark_for(scratch, path, maker);
    setxattr(path, MARK, mark, strlen(mark), 0);
}

bool gs_is_earlier_output(const char *path, const char *maker) {
    GS_SCRATCH(scratch);
    char mark[256] = "", start[1024] = "";
    if (getxattr(path, MARK, mark, sizeof mark - 1) > 0) {
        const char *writer = gs_format(scratch, "%.*s", (int)strcspn(mark, ","), mark);
        const bool wrote_readings = !fnmatch("@(ingest|simulate|inject) *", writer, FNM_EXTMATCH);
        if (!strcmp(mark, mark_for(scratch, path, wrote_readings ? maker : writer)))
            return true;
    }
    gzFile file = gzopen(path, "rb");
    const int size = file ? gzread(file, start, sizeof start - 1) : -1;
    gzclose(file);
    // One short line without a separator is a placeholder, and holds no table.
    if (size >= 0 && size < (int)sizeof mark - 1 && (int)strcspn(start, ",;\t|\n") >= size - 1)
        return true;
    // Crews write their findings into the list.
    const char *header = gs_format(scratch, "%.*s", (int)strcspn(start, "\r\n"), start);
    if (!fnmatch("rank,*,@(theft|label|outcome|result|date)?(,*)", header,
                 FNM_EXTMATCH | FNM_CASEFOLD))
        return false;
    for (int i = 0; i < GS_COUNT(OUTPUTS); i++)
        if (!fnmatch(OUTPUTS[i].makers, maker, FNM_EXTMATCH) &&
            !fnmatch(OUTPUTS[i].start, start, FNM_EXTMATCH | FNM_CASEFOLD))
            return true;
    return false;
}
