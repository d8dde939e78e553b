#include "mpi/job/control_group.h"

#include "src/base/pool.h"

#include <fnmatch.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

double gs_number_in_file(const char *path, const char *key) {
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    double number = 0;
    for (char line[256]; !number && fgets(line, sizeof line, file);)
        if (!strncmp(line, key, strlen(key)))
            number = strtod(line + strlen(key), NULL);
    fclose(file);
    return number;
}

static double setting(const char *folder, const char *name, const char *key) {
    GS_SCRATCH(scratch);
    return gs_number_in_file(gs_format(scratch, "%s/%s", folder, name), key);
}

// These two read a group of either version, and return no positive number if it has no limit.

static double memory_of(const char *folder) {
    return fmax(setting(folder, "memory.max", ""), setting(folder, "memory.limit_in_bytes", ""));
}

static double cores_of(const char *folder) {
    GS_SCRATCH(scratch);
    const double quota = setting(folder, "cpu.max", ""); // the period follows it on its line
    return quota > 0 ? quota / setting(folder, "cpu.max", gs_format(scratch, "%.0f ", quota))
                     : setting(folder, "cpu.cfs_quota_us", "") /
                           fmax(1, setting(folder, "cpu.cfs_period_us", ""));
}

// A group is also bound by the limits of all groups above it.
static void climb_groups(const char *version_1_controller, char *group,
                         double (*limit_of)(const char *folder), gs_group_limit *tightest) {
    GS_SCRATCH(scratch);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = 0;
        const char *folder = gs_format(scratch, "/sys/fs/cgroup/%s%s", version_1_controller, group);
        const double limit = limit_of(folder);
        struct stat kind;
        if (limit > 0 && limit <= tightest->limit && stat(folder, &kind) == 0)
            *tightest = (gs_group_limit){limit, (int)(kind.st_ino % INT_MAX)};
    }
}

static gs_group_limit tightest_limit(const char *controller,
                                     double (*limit_of)(const char *folder)) {
    GS_SCRATCH(scratch);
    const char *among_others = gs_format(scratch, "?(*,)%s?(,*)", controller);
    gs_group_limit tightest = {INFINITY, 0};
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups)
        return tightest;
    for (char line[PATH_MAX], names[64], group[PATH_MAX]; fgets(line, sizeof line, groups);) {
        if (sscanf(line, "0::%[^\n]", group) == 1)
            climb_groups("", group, limit_of, &tightest);
        else if (sscanf(line, "%*[0-9]:%63[^:]:%[^\n]", names, group) == 2 &&
                 !fnmatch(among_others, names, FNM_EXTMATCH))
            climb_groups(controller, group, limit_of, &tightest);
    }
    fclose(groups);
    return tightest;
}

gs_group_limit gs_group_memory_limit(void) {
    return tightest_limit("memory", memory_of);
}

gs_group_limit gs_group_cpu_limit(void) {
    return tightest_limit("cpu", cores_of);
}
