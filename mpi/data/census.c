#include "mpi/data/census.h"

#include "src/base/random.h"

void gs_census_add(gs_census *census, const gs_columns *calendar, const gs_meter *meters,
                   int64_t count) {
    census->meters += count;
    for (const gs_meter *meter = meters; meter < meters + count; meter++) {
        census->thieves += meter->label == GS_THIEF;
        census->unlabelled += meter->label == GS_UNKNOWN;
        census->missing += calendar->steps - meter->observed;
        census->checksum += gs_draw(gs_draw(meter->content, meter->key), (uint64_t)meter->label);
    }
}

void gs_census_finish(gs_comm *comm, gs_census *census, const gs_columns *calendar) {
    GS_SCRATCH(scratch);
    uint64_t sums[] = {census->meters, census->thieves, census->unlabelled, census->missing,
                       census->checksum};
    gs_sum_u64(comm, sums, 5);
    gs_state *saved = gs_state_create(scratch);
    gs_columns_save(calendar, saved);
    *census = (gs_census){(int64_t)sums[0], (int64_t)sums[1], (int64_t)sums[2], (int64_t)sums[3],
                          gs_draw(gs_state_hash(saved), sums[4])};
}
