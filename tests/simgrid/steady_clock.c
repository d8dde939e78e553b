#include "tests/simgrid/steady_clock.h"

#ifdef GS_SIMULATED
#include "src/base/pool.h"
#include "tests/faults/probe.h"

#include <math.h>
#include <mpi.h>
#include <stdbool.h>
#include <time.h>
#include <xbt/asserts.h>

#undef clock_gettime // SimGrid's gives the simulated time

enum { MOST_RANKS = 1024, LARGE_BLOCK = 5000 };

typedef struct {
    gs_pool *pool;
    double *least, started, total;
    int64_t next, known, known_before, capacity, fits;
    bool is_running;
} stretches;

// The simulated ranks share their globals, and take turns on one thread.
static stretches *own_stretches(void) {
    static stretches of_rank[MOST_RANKS];
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return &of_rank[rank];
}

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// The ranks share one heap with the simulator. The next large allocation would tidy up all that the
// simulator has freed, for milliseconds, so one is made before the clock starts.
static void begin_stretch(stretches *own) {
    void *volatile block = malloc(LARGE_BLOCK);
    free(block);
    own->started = cpu_seconds();
}

static void end_stretch(stretches *own) {
    if (!own->is_running)
        return;
    const double taken = cpu_seconds() - own->started;
    if (own->next == own->known) {
        own->least =
            gs_reserve(own->pool, own->least, &own->capacity, ++own->known, sizeof(double));
        own->least[own->next] = taken;
    }
    own->least[own->next] = fmin(own->least[own->next], taken);
    own->total += own->least[own->next];
    smpi_execute(own->least[own->next++]);
}

void steady_clock_forget(void) {
    own_stretches()->known = 0;
}

void steady_clock_begin_fit(void) {
    stretches *own = own_stretches();
    own->pool = own->pool ? own->pool : gs_pool_create(NULL);
    own->next = 0;
    own->known_before = own->known;
    own->total = 0;
    own->is_running = true;
    begin_stretch(own);
}

double steady_clock_end_fit(void) {
    stretches *own = own_stretches();
    end_stretch(own);
    own->is_running = false;
    if (own->known_before && own->known_before != own->next)
        xbt_die("a repeated fit made other calls of MPI, so its times cannot be matched");
    // The first fit has stretches of its own, since it finds the nodes.
    if (!own->fits++)
        own->known = 0;
    return own->total;
}

// Every call during which other ranks can run must be here, or their time would count as this
// one's. CMakeLists.txt reads the names from these lines.
#define TIMED(name, parameters, ...)                                                               \
    PROBE(int, name, parameters) {                                                                 \
        stretches *own = own_stretches();                                                          \
        end_stretch(own);                                                                          \
        const int result = real_##name(__VA_ARGS__);                                               \
        begin_stretch(own);                                                                        \
        return result;                                                                             \
    }

// clang-format off
typedef const void *in;
typedef const int *ints;
typedef MPI_Datatype type;
TIMED(MPI_Barrier, (MPI_Comm c), c)
TIMED(MPI_Bcast, (void *b, int n, type t, int root, MPI_Comm c), b, n, t, root, c)
TIMED(MPI_Reduce, (in a, void *b, int n, type t, MPI_Op o, int root, MPI_Comm c), a, b, n, t, o, root, c)
TIMED(MPI_Allreduce, (in a, void *b, int n, type t, MPI_Op o, MPI_Comm c), a, b, n, t, o, c)
TIMED(MPI_Exscan, (in a, void *b, int n, type t, MPI_Op o, MPI_Comm c), a, b, n, t, o, c)
TIMED(MPI_Allgather, (in a, int m, type s, void *b, int n, type t, MPI_Comm c), a, m, s, b, n, t, c)
TIMED(MPI_Alltoall, (in a, int m, type s, void *b, int n, type t, MPI_Comm c), a, m, s, b, n, t, c)
TIMED(MPI_Allgatherv, (in a, int m, type s, void *b, ints n, ints q, type t, MPI_Comm c), a, m, s, b, n, q, t, c)
TIMED(MPI_Alltoallv, (in a, ints m, ints p, type s, void *b, ints n, ints q, type t, MPI_Comm c), a, m, p, s, b, n, q, t, c)
TIMED(MPI_Send, (in a, int n, type t, int to, int tag, MPI_Comm c), a, n, t, to, tag, c)
TIMED(MPI_Recv, (void *b, int n, type t, int from, int tag, MPI_Comm c, MPI_Status *s), b, n, t, from, tag, c, s)
TIMED(MPI_Isend, (in a, int n, type t, int to, int tag, MPI_Comm c, MPI_Request *r), a, n, t, to, tag, c, r)
TIMED(MPI_Irecv, (void *b, int n, type t, int from, int tag, MPI_Comm c, MPI_Request *r), b, n, t, from, tag, c, r)
TIMED(MPI_Waitall, (int n, MPI_Request *r, MPI_Status *s), n, r, s)
TIMED(MPI_Comm_split, (MPI_Comm c, int color, int key, MPI_Comm *part), c, color, key, part)
TIMED(MPI_Comm_split_type, (MPI_Comm c, int kind, int key, MPI_Info i, MPI_Comm *part), c, kind, key, i, part)
// clang-format on
#else
void steady_clock_forget(void) {
}

void steady_clock_begin_fit(void) {
}

double steady_clock_end_fit(void) {
    return 0;
}
#endif
