#include "mpi/model/side_by_side.h"

#include "mpi/comm/exchange.h"
#include "src/base/numeric.h"

#include <string.h>

// Beyond this, a rank has so much to do between messages that they cost little.
static const double MOST_BYTES_A_RANK = 100e6;

int gs_count_teams(gs_job *job, const gs_method *method, const gs_table *table, int folds) {
    // A checkpoint holds one state, which is the same on all ranks.
    if (job->comm->size == 1 || job->checkpointer.write || method->features.stage ||
        !method->classifier->trees)
        return 1;
    const double bytes = (double)(gs_total(job->comm, table->count) * table->width) * sizeof(float);
    const int64_t affordable = (int64_t)(MOST_BYTES_A_RANK * job->comm->size / fmax(bytes, 1));
    return (int)gs_clamp(affordable, 1, gs_min(folds, job->comm->size));
}

static int first_rank_of(const gs_comm *comm, int team, int teams) {
    return (int)gs_even_start(comm->size, teams, team);
}

// A member of a team gets the rows of a run of ranks, so they stay in canonical order.
static int member_for(const gs_comm *comm, int team, int teams) {
    const int first = first_rank_of(comm, team, teams),
              members = first_rank_of(comm, team + 1, teams) - first;
    return first + (int)((int64_t)comm->rank * members / comm->size);
}

// Sends all of this rank's items to one rank. Returns what arrived, and sets `count` to its number.
static void *send_to(gs_pool *pool, gs_comm *comm, int rank, const void *items, size_t size,
                     int64_t *count) {
    GS_SCRATCH(scratch);
    int *ranks = GS_NEW(scratch, int, *count);
    for (int64_t i = 0; i < *count; i++)
        ranks[i] = rank;
    const gs_route route = gs_route_plan(scratch, comm, ranks, *count);
    *count = route.received;
    return gs_route_deliver(pool, &route, items, size);
}

static gs_table send_table(gs_pool *pool, gs_comm *comm, int rank, const gs_table *own) {
    gs_table table = *own;
    table.values =
        send_to(pool, comm, rank, own->values, (size_t)own->width * sizeof(float), &table.count);
    table.key = send_to(pool, comm, rank, own->key, sizeof *own->key, &(int64_t){own->count});
    table.group = send_to(pool, comm, rank, own->group, sizeof *own->group, &(int64_t){own->count});
    table.target =
        send_to(pool, comm, rank, own->target, sizeof *own->target, &(int64_t){own->count});
    return table;
}

// The training as the team sees it. On other ranks it is empty.
static gs_training send_training(gs_pool *pool, gs_comm *comm, int rank, const gs_training *own) {
    GS_SCRATCH(scratch);
    const gs_table *from = own->train.table, arrived = send_table(pool, comm, rank, from);
    const gs_table *table = gs_copy(pool, &arrived, 1, sizeof arrived);
    // Rows are numbered over all ranks on the way, and then from the first that arrived.
    const int64_t first = gs_total_before(comm, from->count);
    const int64_t *firsts = send_to(scratch, comm, rank, &first, sizeof first, &(int64_t){1});
    gs_training training = *own;
    gs_rows *const selections[] = {&training.train, &training.validation, &training.unlabelled,
                                   &training.practice};
    for (int s = 0; s < GS_COUNT(selections); s++) {
        gs_rows *rows = selections[s];
        int64_t *index = GS_NEW(scratch, int64_t, rows->count);
        for (int64_t i = 0; i < rows->count; i++)
            index[i] = first + rows->index[i];
        index = send_to(pool, comm, rank, index, sizeof *index, &rows->count);
        for (int64_t i = 0; i < rows->count; i++)
            index[i] -= firsts[0];
        *rows = (gs_rows){table, index, rows->count};
    }
    return training;
}

// Fills the group, which is empty on all ranks but the root.
static void broadcast_group(gs_comm *comm, gs_state *group, int root) {
    enum { LONGEST_NAME = 63 };
    for (gs_state *part = group->first_child;; part = part->next) {
        struct {
            int64_t type, rows, columns;
            char name[LONGEST_NAME + 1]; // empty after the last part
        } head = {0};
        if (comm->rank == root && part) {
            head.type = part->type, head.rows = part->rows, head.columns = part->columns;
            strncpy(head.name, part->name, LONGEST_NAME);
        }
        gs_broadcast(comm, &head, sizeof head, root);
        if (!head.name[0])
            return;
        if (comm->rank != root)
            part = head.type == GS_GROUP ? gs_state_group(group, head.name)
                                         : gs_state_put(group, head.name, (gs_type)head.type,
                                                        head.rows, head.columns, NULL);
        if (!part)
            return;
        if (head.type == GS_GROUP)
            broadcast_group(comm, part, root);
        else
            gs_broadcast(comm, part->data,
                         head.rows * head.columns * (int64_t)gs_type_size(part->type), root);
    }
}

gs_status gs_fit_side_by_side(gs_job *job, const gs_method *method, const gs_training *trainings,
                              gs_state *const *models, int teams) {
    GS_TIMED(job, GS_PHASE_FIT);
    GS_SCRATCH(scratch);
    gs_comm *comm = job->comm;
    gs_training own = {0};
    int own_team = 0;
    for (int team = 0; team < teams; team++) {
        const gs_training sent =
            send_training(scratch, comm, member_for(comm, team, teams), &trainings[team]);
        if (comm->rank >= first_rank_of(comm, team, teams) &&
            comm->rank < first_rank_of(comm, team + 1, teams))
            own = sent, own_team = team;
    }
    gs_job team_job = *job;
    team_job.comm = gs_comm_split(scratch, comm, own_team);
    team_job.quiet |= own_team > 0;
    gs_state *model = team_job.comm->rank ? gs_state_create(scratch) : models[own_team];
    const gs_status status = gs_chain_fit(&team_job, method, &own, model, NULL);
    job->error = team_job.error;
    comm->seconds += team_job.comm->seconds;
    GS_TRY(gs_job_agree(job, status));
    for (int team = 0; team < teams; team++)
        broadcast_group(comm, models[team], first_rank_of(comm, team, teams));
    return GS_OK;
}
