#include "jobs/cli/rank_socket.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define VARIABLE "GRIDSIFT_SUPERVISOR"

// A rank is lent the three standard streams, and then the read end of a pipe.
enum { STREAMS = STDERR_FILENO + 1, PIPE_END = STREAMS, LENT_BYTES = (STREAMS + 1) * sizeof(int) };
static int own_socket = -1;

// One byte, which carries the descriptors.
typedef struct {
    struct msghdr message;
    struct iovec data;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(LENT_BYTES)];
} stream_message;

static struct cmsghdr *prepare_message(stream_message *streams) {
    *streams = (stream_message){.message = {.msg_iov = &streams->data,
                                            .msg_iovlen = 1,
                                            .msg_control = streams->control,
                                            .msg_controllen = sizeof streams->control},
                                .data = {&streams->byte, 1}};
    return (struct cmsghdr *)streams->control;
}

static int new_socket(void) {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

int gs_rank_socket_listen(gs_pool *pool, int ranks, char **variable) {
    const int listener = gs_pool_own_descriptor(pool, new_socket());
    // Given no name, Linux picks a free one that is no file and starts with a zero byte.
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(sa_family_t)) ||
        listen(listener, ranks) || getsockname(listener, (struct sockaddr *)&address, &size))
        return -1;
    *variable = gs_format(pool, VARIABLE "=%d:%s", ranks, address.sun_path + 1);
    return listener;
}

int gs_rank_socket_accept(gs_pool *pool, int listener, pid_t *rank) {
    const int connection =
        gs_pool_own_descriptor(pool, accept4(listener, NULL, NULL, SOCK_CLOEXEC));
    struct ucred peer;
    socklen_t size = sizeof peer;
    // Any user of the machine can connect to such a name.
    if (connection < 0 || getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
        peer.uid != geteuid())
        return -1;
    *rank = peer.pid;
    return connection;
}

void gs_rank_socket_lend_streams(gs_pool *pool, int connection) {
    int ends[] = {-1, -1};
    const bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;
    gs_pool_own_descriptor(pool, ends[1]);
    const int lent[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, [PIPE_END] = ends[0]};
    stream_message streams;
    struct cmsghdr *header = prepare_message(&streams);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(LENT_BYTES), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), lent, LENT_BYTES);
    if (!has_pipe || sendmsg(connection, &streams.message, MSG_NOSIGNAL) != 1)
        shutdown(connection, SHUT_RDWR);
    if (has_pipe)
        close(ends[0]);
}

int gs_rank_socket_read_status(int connection) {
    unsigned char status;
    return read(connection, &status, 1) == 1 ? status : -1;
}

bool gs_has_supervisor(void) {
    return getenv(VARIABLE);
}

static bool connect_to_supervisor(int ranks) {
    char *name = getenv(VARIABLE);
    if (!name || strtol(name, &name, 10) != ranks || *name != ':')
        return false;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name + 1);
    const size_t size = sizeof(sa_family_t) + 1 + strlen(address.sun_path + 1);
    own_socket = new_socket();
    return own_socket >= 0 && !connect(own_socket, (struct sockaddr *)&address, (socklen_t)size);
}

static bool borrow_streams(int *pipe_end) {
    stream_message streams;
    const struct cmsghdr *header = prepare_message(&streams);
    if (recvmsg(own_socket, &streams.message, MSG_CMSG_CLOEXEC) != 1 ||
        header->cmsg_len != CMSG_LEN(LENT_BYTES))
        return false;
    int lent[STREAMS + 1];
    memcpy(lent, CMSG_DATA(header), LENT_BYTES);
    for (int stream = 0; stream < STREAMS; stream++)
        if (dup2(lent[stream], stream) < 0 || close(lent[stream]))
            return false;
    *pipe_end = lent[PIPE_END];
    return true;
}

// The supervisor never writes to the pipe, so its only event is the supervisor's end. The socket
// would not do: its signal for the message that was just read may still be on its way.
static bool die_with_supervisor(int pipe_end) {
    return !fcntl(pipe_end, F_SETOWN, getpid()) && !fcntl(pipe_end, F_SETSIG, SIGKILL) &&
           !fcntl(pipe_end, F_SETFL, O_ASYNC) &&
           poll(&(struct pollfd){pipe_end, POLLIN}, 1, 0) <= 0;
}

void gs_rank_socket_attach(int ranks) {
    // The supervisor blocks signals in mpirun, and some launchers pass that on.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    int pipe_end;
    if (!connect_to_supervisor(ranks) || !borrow_streams(&pipe_end) ||
        !die_with_supervisor(pipe_end))
        _Exit(GS_FAILED);
}

void gs_rank_socket_report(gs_status status) {
    fflush(stdout);
    send(own_socket, &(unsigned char){(unsigned char)status}, 1, MSG_NOSIGNAL);
}
