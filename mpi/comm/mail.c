#include "mpi/comm/mail.h"

#include "mpi/comm/calls.h"

static MPI_Request *next_request(gs_mail *mail) {
    mail->requests = gs_reserve(mail->pool, mail->requests, &mail->capacity, mail->count + 1,
                                sizeof(MPI_Request));
    return &mail->requests[mail->count++];
}

void gs_mail_send(gs_mail *mail, const void *bytes, int64_t size, int to, int tag) {
    gs_count_bytes(mail->comm, size);
    MPI_Isend(bytes, gs_mpi_count(size), MPI_BYTE, to, tag, mail->comm->handle, next_request(mail));
}

void gs_mail_expect(gs_mail *mail, void *bytes, int64_t most, int from, int tag) {
    MPI_Irecv(bytes, gs_mpi_count(most), MPI_BYTE, from, tag, mail->comm->handle,
              next_request(mail));
}

void gs_mail_wait(gs_mail *mail, int64_t first, int64_t end) {
    if (first == end)
        return;
    GS_COMMUNICATING(mail->comm);
    MPI_Waitall(gs_mpi_count(end - first), mail->requests + first, MPI_STATUSES_IGNORE);
}

void gs_mail_finish(gs_mail *mail) {
    gs_mail_wait(mail, 0, mail->count);
    mail->count = 0;
}
