#include "mpi/job/memory_room.h"

#include "mpi/comm/environment.h"
#include "mpi/comm/exchange.h"
#include "mpi/comm/node.h"
#include "mpi/job/control_group.h"
#include "src/base/numeric.h"

#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

static double own_bytes(const char *key) {
    return 1024 * gs_number_in_file("/proc/self/status", key);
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
    const gs_group_limit group = gs_group_memory_limit();
    gs_memory_room room = {.bytes = INFINITY, .ranks_a_node = node->size};
    heed_shared(&room, "the node's memory", node_memory(), node);
    heed_shared(&room, "Slurm's grant", slurm_grant(node->size), node);
    heed_shared(&room, "the control group's limit", group.limit,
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
