#include "mpi/job/memory_room.h"

#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"
#include "mpi/job/environment.h"
#include "src/base/numeric.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

typedef struct {
    double bytes;
    int identity; // equal for the ranks of a node that share it
} control_group;

// The number after `key` on the first line that starts with it, or 0.
static double number_in_file(const char *path, const char *key) {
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

static double own_bytes(const char *key) {
    return 1024 * number_in_file("/proc/self/status", key);
}

// A group is also bound by the limits of all groups above it.
static void climb_groups(const char *root, char *group, const char *file, control_group *tightest) {
    GS_SCRATCH(scratch);
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = 0;
        const char *path = gs_format(scratch, "%s%s/%s", root, group, file);
        const double bytes = number_in_file(path, "");
        struct stat kind;
        if (bytes > 0 && bytes <= tightest->bytes && stat(path, &kind) == 0)
            *tightest = (control_group){bytes, (int)(kind.st_ino % INT_MAX)};
    }
}

static control_group tightest_control_group(void) {
    control_group tightest = {INFINITY, 0};
    FILE *groups = fopen("/proc/self/cgroup", "r");
    if (!groups)
        return tightest;
    for (char line[PATH_MAX], group[PATH_MAX]; fgets(line, sizeof line, groups);) {
        if (sscanf(line, "0::%[^\n]", group) == 1)
            climb_groups("/sys/fs/cgroup", group, "memory.max", &tightest);
        else if (sscanf(line, "%*[0-9]:memory:%[^\n]", group) == 1)
            climb_groups("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes", &tightest);
    }
    fclose(groups);
    return tightest;
}

// Slurm takes a request for 0 as one for all of the node's memory.
static double slurm_grant(int ranks_on_node) {
    const int64_t cpus = gs_max(gs_environment_number("SLURM_CPUS_ON_NODE"), ranks_on_node);
    const int64_t mebibytes = gs_max(gs_environment_number("SLURM_MEM_PER_NODE"),
                                     gs_environment_number("SLURM_MEM_PER_CPU") * cpus);
    return mebibytes > 0 ? (double)mebibytes * 0x1p20 : INFINITY;
}

static double node_memory(void) {
    struct sysinfo node;
    return sysinfo(&node) == 0 ? (double)(node.totalram + node.totalswap) * node.mem_unit
                               : INFINITY;
}

static double process_limit(int resource) {
    struct rlimit limit;
    const bool set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return set ? (double)limit.rlim_cur : INFINITY;
}

static void heed(gs_memory_room *room, const char *limit, double allowed, double held) {
    if (allowed - held >= room->bytes)
        return;
    room->bytes = allowed - held;
    room->held = held;
    snprintf(room->limit, sizeof room->limit, "%s", limit);
}

static void heed_shared(gs_memory_room *room, const char *limit, double allowed, gs_comm *sharers) {
    const int64_t held = gs_total(sharers, (int64_t)own_bytes("RssAnon:"));
    heed(room, limit, allowed / sharers->size, (double)held / sharers->size);
}

gs_memory_room gs_find_memory_room(gs_comm *comm) {
    GS_SCRATCH(scratch);
    gs_comm *node = gs_comm_of_node(scratch, comm);
    const control_group group = tightest_control_group();
    gs_memory_room room = {.bytes = INFINITY, .ranks_a_node = node->size};
    heed_shared(&room, "the node's memory", node_memory(), node);
    heed_shared(&room, "Slurm's grant", slurm_grant(node->size), node);
    heed_shared(&room, "the control group's limit", group.bytes,
                gs_comm_split(scratch, node, group.identity));
    heed(&room, "ulimit -v", process_limit(RLIMIT_AS), own_bytes("VmSize:"));
    heed(&room, "ulimit -d", process_limit(RLIMIT_DATA), own_bytes("VmData:"));

    gs_memory_room *rooms = GS_NEW(scratch, gs_memory_room, comm->size);
    gs_gather_each(comm, &room, sizeof room, rooms);
    const gs_memory_room *least = rooms;
    for (int rank = 1; rank < comm->size; rank++)
        if (rooms[rank].bytes < least->bytes)
            least = &rooms[rank];
    return *least;
}
