#include "inspect/suspects.h"

#include "base/numeric.h"
#include "comm/exchange.h"
#include "stats/sort.h"
#include "store/text_file.h"

#include <inttypes.h>
#include <math.h>

static int most_suspect_first(const void *left, const void *right) {
    const gs_suspect *a = left, *b = right;
    const int by_score = GS_ORDER(fmax(b->probability, -1), fmax(a->probability, -1));
    return by_score ? by_score : GS_ORDER(a->meter.key, b->meter.key);
}

gs_suspects gs_suspects_rank(gs_pool *pool, gs_comm *comm, const gs_scores *scores) {
    GS_SCRATCH(scratch);
    const int64_t count = scores->data.count;
    gs_suspect *own = GS_NEW(scratch, gs_suspect, count);
    for (int64_t i = 0; i < count; i++)
        own[i] = (gs_suspect){scores->verdicts[i].probability, scores->data.meters[i]};
    gs_suspects suspects = {0};
    suspects.entries =
        gs_sort(pool, comm, own, count, sizeof *own, most_suspect_first, &suspects.count);
    suspects.first = gs_total_before(comm, suspects.count);
    return suspects;
}

gs_status gs_suspects_write(gs_job *job, const char *path, const gs_suspects *suspects,
                            double threshold) {
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    gs_text text = {.pool = scratch};
    if (job->comm->rank == 0)
        gs_text_add(&text, "rank,meter_id,probability,flagged,note\n");
    for (int64_t i = 0; i < suspects->count; i++) {
        const gs_suspect *suspect = &suspects->entries[i];
        gs_text_add(&text, "%" PRId64 ",", suspects->first + i + 1);
        gs_text_add_cell(&text, suspect->meter.id);
        if (isnan(suspect->probability))
            gs_text_add(&text, ",,0,not enough data\n");
        else
            gs_text_add(&text, ",%.9g,%d,\n", suspect->probability,
                        suspect->probability >= threshold);
    }
    return gs_write_text(job, path, &text);
}

void gs_suspects_print_top(gs_job *job, const gs_suspects *suspects, int64_t count) {
    GS_SCRATCH(scratch);
    const gs_suspect *top =
        gs_gather_all(scratch, job->comm, suspects->entries,
                      gs_clamp(count - suspects->first, 0, suspects->count), sizeof *top, &count);
    gs_print(job, "%4s  %-11s  %s", "rank", "probability", "meter");
    for (int64_t i = 0; i < count && !isnan(top[i].probability); i++)
        gs_print(job, "%4" PRId64 "  %-11.3f  %s", i + 1, top[i].probability, top[i].meter.id);
}
