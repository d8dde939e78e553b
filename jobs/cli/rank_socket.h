// The link between a supervisor (supervisor.h) and each rank that it started: a local socket.
//
// Over it the rank gets the supervisor's standard streams, so that nothing passes through mpirun,
// and returns its exit status. It also gets a pipe, and the kernel kills it when that closes. So no
// rank outlives the command that the user started, however that ends.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>
#include <sys/types.h>

// The supervisor's side. The descriptors go with the pool, and are -1 after a failure.

// `variable` is for the ranks' environment, as NAME=VALUE.
int gs_rank_socket_listen(gs_pool *pool, int ranks, char **variable);
int gs_rank_socket_accept(gs_pool *pool, int listener, pid_t *rank);
// Lets the rank begin. It is killed when the pool goes.
void gs_rank_socket_lend_streams(gs_pool *pool, int connection);
// -1 if the rank ended without giving one.
int gs_rank_socket_read_status(int connection);

// The rank's side.

bool gs_has_supervisor(void);
// Waits for the streams. Ends the process if the supervisor is gone, or expects other ranks.
void gs_rank_socket_attach(int ranks);
void gs_rank_socket_report(gs_status status);
