// Messages between two ranks that travel while both go on working. Nothing here is collective.
// Those with the same two ranks and tag arrive in the order in which they were sent.
#pragma once

#include "mpi/comm/comm.h"

// The messages under way, which are numbered from 0 in the order of the calls.
typedef struct {
    gs_pool *pool;
    gs_comm *comm;
    MPI_Request *requests;
    int64_t count, capacity;
} gs_mail;

// The bytes must stay as they are until the message is done.
void gs_mail_send(gs_mail *mail, const void *bytes, int64_t size, int to, int tag);
void gs_mail_expect(gs_mail *mail, void *bytes, int64_t most, int from, int tag);
// Waits until the messages [first, end) are done.
void gs_mail_wait(gs_mail *mail, int64_t first, int64_t end);
// Waits for all, and numbers the next from 0 again.
void gs_mail_finish(gs_mail *mail);
