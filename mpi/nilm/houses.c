#include "mpi/nilm/houses.h"

#include "mpi/comm/exchange.h"
#include "src/page/escape.h"

#include <math.h>
#include <string.h>

gs_status gs_houses_refuse(gs_job *job, const gs_houses *houses, int64_t source,
                           const char *complaint) {
    GS_SCRATCH(scratch);
    const gs_text *own = &houses->appliance_names[source];
    gs_text all = {.pool = scratch}, list = {.pool = scratch};
    int64_t size;
    const char *gathered = gs_gather_all(scratch, job->comm, own->bytes, own->size, 1, &size);
    gs_text_append(&all, gathered, size);
    char *rest;
    for (char *name = strtok_r(all.bytes, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
        const char *quoted = gs_format(scratch, "'%s'", gs_printable(scratch, name));
        if (!list.size || !strstr(list.bytes, quoted))
            gs_text_add(&list, "%s%s", list.size ? ", " : "", quoted);
    }
    return GS_FAIL(&job->error, "%s: %s; it has %s", houses->request.paths[source],
                   gs_printable(scratch, complaint), list.size ? list.bytes : "no appliances");
}

// Of every stretch, on every rank.
static int64_t *count_labelled(gs_pool *pool, gs_comm *comm, const gs_houses *houses) {
    int64_t *counts = GS_NEW(pool, int64_t, houses->stretch_count);
    for (int64_t i = 0; i < houses->own_count; i++)
        for (int64_t cell = GS_MARGIN; cell < GS_MARGIN + GS_OWN_CELLS; cell++)
            counts[houses->first_own + i] += gs_is_labelled(&houses->own[i], cell);
    gs_sum_i64(comm, counts, houses->stretch_count);
    return counts;
}

static const char *list_appliances(gs_pool *pool, const gs_list *appliances) {
    gs_text list = {.pool = pool};
    for (int a = 0; a < appliances->count; a++)
        gs_text_add(&list, "%s'%s'", a ? " or " : "", appliances->items[a]);
    return list.bytes;
}

gs_status gs_houses_check_appliances(gs_job *job, const gs_houses *houses) {
    GS_SCRATCH(scratch);
    const int64_t *counts = count_labelled(scratch, job->comm, houses);
    int64_t *of_source = GS_NEW(scratch, int64_t, houses->request.path_count);
    for (int64_t i = 0; i < houses->stretch_count; i++)
        of_source[houses->source[houses->house[i]]] += counts[i];
    for (int source = 0; source < houses->request.path_count; source++)
        if (!of_source[source])
            return gs_houses_refuse(
                job, houses, source,
                gs_format(scratch, "there are no readings of %s beside the mains",
                          list_appliances(scratch, &houses->request.appliances)));
    return GS_OK;
}

// When the stretch's labelled cell of this number begins; INT64_MAX if it has no such cell.
static int64_t labelled_time(const gs_stretch *stretch, int64_t number) {
    for (int64_t cell = GS_MARGIN; number >= 0 && cell < GS_MARGIN + GS_OWN_CELLS; cell++)
        if (gs_is_labelled(stretch, cell) && !number--)
            return gs_cell_time(stretch, cell);
    return INT64_MAX;
}

// For each house, when the last `share` of its labelled cells begins.
static int64_t *find_cuts(gs_pool *pool, gs_comm *comm, const gs_houses *houses,
                          const int64_t *counts, double share) {
    int64_t *before = GS_NEW(pool, int64_t, houses->house_count);
    int64_t *cuts = GS_NEW(pool, int64_t, houses->house_count);
    for (int64_t i = 0; i < houses->stretch_count; i++)
        before[houses->house[i]] += counts[i];
    for (int64_t house = 0; house < houses->house_count; house++) {
        before[house] -= llround(share * (double)before[house]);
        cuts[house] = INT64_MAX;
    }
    for (int64_t i = 0; i < houses->first_own + houses->own_count; i++) {
        const int64_t house = houses->house[i], own = i - houses->first_own;
        if (own >= 0 && before[house] < counts[i])
            cuts[house] = gs_min(cuts[house], labelled_time(&houses->own[own], before[house]));
        before[house] -= counts[i];
    }
    gs_min_i64(comm, cuts, houses->house_count);
    return cuts;
}

static int64_t cell_at(const gs_stretch *stretch, int64_t time) {
    const int64_t end = gs_cell_time(stretch, GS_STRETCH_CELLS);
    return (gs_clamp(time, stretch->start, end) - stretch->start) / stretch->step;
}

void gs_houses_split(gs_comm *comm, gs_houses *houses, int64_t sources, double holdout,
                     double validation) {
    GS_SCRATCH(scratch);
    const int64_t *counts = count_labelled(scratch, comm, houses);
    const int64_t *test = find_cuts(scratch, comm, houses, counts, holdout);
    const int64_t *validate =
        find_cuts(scratch, comm, houses, counts, holdout + (1 - holdout) * validation);
    for (gs_stretch *stretch = houses->own; stretch < houses->own + houses->own_count; stretch++)
        if (houses->source[stretch->house] < sources) {
            stretch->bounds[GS_VALIDATION_TIME] = cell_at(stretch, validate[stretch->house]);
            stretch->bounds[GS_TEST_TIME] = cell_at(stretch, test[stretch->house]);
        }
}

uint64_t gs_houses_checksum(gs_comm *comm, const gs_houses *houses) {
    uint64_t sum = 0;
    for (int64_t i = 0; i < houses->own_count; i++)
        for (gs_portion portion = 0; portion < GS_PORTIONS; portion++)
            for (int signal = 0; signal <= houses->own[i].appliances; signal++)
                sum += gs_hash_portion(&houses->own[i], signal, portion);
    gs_sum_u64(comm, &sum, 1);
    return sum;
}
