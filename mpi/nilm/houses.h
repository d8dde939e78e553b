// Houses on one grid of time, in stretches that the ranks share out. All collective.
#pragma once

#include "mpi/job/job.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"
#include "src/nilm/stretch.h"
#include "src/options/houses.h"

typedef struct {
    const char *const *paths; // each a file or a folder; one path can hold many homes
    int path_count;
    gs_list appliances; // none to read the mains alone
    int64_t step;       // in seconds; 0 for that of the readings
} gs_house_request;

typedef struct {
    gs_house_request request; // with its step settled
    gs_quirks quirks;
    int64_t interval; // the usual seconds between readings of the mains
    bool zoned;       // times had offsets, and are now in UTC
    int64_t house_count, stretch_count;
    int64_t *source; // of each house: its path's position
    // Every rank knows each stretch's house, but holds only its own even run of the stretches.
    // They are in order of house, then of time.
    int64_t *house;
    int64_t first_own, own_count;
    gs_stretch *own;
    gs_text *appliance_names; // see gs_intake
} gs_houses;

// Says what it found. All the time is test time until gs_houses_split.
gs_status gs_houses_load(gs_job *job, gs_pool *pool, const gs_houses_options *options,
                         gs_house_request request, gs_houses *houses);

// Not collective. Whether the readings are far coarser than the grid.
static inline bool gs_houses_are_blurred(const gs_houses *houses) {
    return houses->interval >= 4 * houses->request.step;
}

// Not collective. Says what was found.
void gs_houses_describe(const gs_job *job, const gs_houses *houses);

// Not collective. The rank that holds a stretch.
static inline int gs_stretch_owner(const gs_comm *comm, const gs_houses *houses, int64_t stretch) {
    return (int)(((stretch + 1) * comm->size - 1) / gs_max(1, houses->stretch_count));
}

// Fails with "PATH: COMPLAINT; it has" and the appliances of that path.
gs_status gs_houses_refuse(gs_job *job, const gs_houses *houses, int64_t source,
                           const char *complaint);
// Refuses a path in which no appliance is ever known together with the mains.
gs_status gs_houses_check_appliances(gs_job *job, const gs_houses *houses);

// Cuts the time of each house of the first `sources` paths by shares of its labelled cells: the
// last `holdout` is for testing, and the last `validation` of the rest for validation.
void gs_houses_split(gs_comm *comm, gs_houses *houses, int64_t sources, double holdout,
                     double validation);

// Of the cells and their portions, in whatever order the houses were named.
uint64_t gs_houses_checksum(gs_comm *comm, const gs_houses *houses);
