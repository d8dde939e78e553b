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

static const int STREAMS[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
static int own_socket = -1;

// One byte, which carries the descriptors.
typedef struct {
    struct msghdr message;
    struct iovec data;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof STREAMS)];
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

void gs_rank_socket_lend_streams(int connection) {
    stream_message streams;
    struct cmsghdr *header = prepare_message(&streams);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof STREAMS), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), STREAMS, sizeof STREAMS);
    if (sendmsg(connection, &streams.message, MSG_NOSIGNAL) != 1)
        shutdown(connection, SHUT_RDWR);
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

static bool borrow_streams(void) {
    stream_message streams;
    const struct cmsghdr *header = prepare_message(&streams);
    if (recvmsg(own_socket, &streams.message, 0) != 1 ||
        header->cmsg_len != CMSG_LEN(sizeof STREAMS))
        return false;
    int lent[sizeof STREAMS / sizeof *STREAMS];
    memcpy(lent, CMSG_DATA(header), sizeof lent);
    for (size_t i = 0; i < sizeof lent / sizeof *lent; i++)
        if (dup2(lent[i], STREAMS[i]) < 0 || close(lent[i]))
            return false;
    return true;
}

// The supervisor sends nothing more, so the next event on the socket is its end.
static bool die_with_supervisor(void) {
    return !fcntl(own_socket, F_SETOWN, getpid()) && !fcntl(own_socket, F_SETSIG, SIGKILL) &&
           !fcntl(own_socket, F_SETFL, O_ASYNC) &&
           poll(&(struct pollfd){own_socket, POLLIN}, 1, 0) <= 0;
}

void gs_rank_socket_attach(int ranks) {
    // The supervisor blocks signals in mpirun, and some launchers pass that on.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!connect_to_supervisor(ranks) || !borrow_streams() || !die_with_supervisor())
        _Exit(GS_FAILED);
}

void gs_rank_socket_report(gs_status status) {
    fflush(stdout);
    send(own_socket, &(unsigned char){(unsigned char)status}, 1, MSG_NOSIGNAL);
}
