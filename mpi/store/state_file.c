#include "mpi/store/state_file.h"

#include "mpi/store/file_identity.h"
#include "mpi/store/hdf5_reader.h"
#include "mpi/store/hdf5_writer.h"
#include "src/base/numeric.h"
#include "src/base/random.h"

#include <string.h>
#include <unistd.h>

// Links can form cycles, so a foreign file needs limits.
enum { MOST_DEPTH = 16, MOST_NODES = 1 << 20, NODE_BYTES = 1024 };
static const char CONTENT_CHECKSUM[] = "content_checksum", SHARDED[] = "sharded";

typedef struct {
    const gs_comm *comm;
    gs_error *error;
    int64_t nodes, bytes_left;
} reading;

typedef struct {
    reading *file;
    gs_state *group;
    int depth;
    gs_status status;
} group_reading;

static int64_t row_bytes(const gs_state *array) {
    return array->columns * (int64_t)gs_type_size(array->type);
}

// This rank's part of a sum over the rows of all sharded arrays.
static uint64_t hash_shards(gs_comm *comm, const gs_state *state) {
    uint64_t sum = 0;
    if (state->sharded) {
        const uint64_t seed = gs_hash_text(state->name) + gs_total_before(comm, state->rows);
        const int64_t size = row_bytes(state);
        for (int64_t i = 0; i < state->rows; i++)
            sum += gs_hash((const char *)state->data + i * size, (size_t)size, seed + i);
    }
    for (const gs_state *child = state->first_child; child; child = child->next)
        sum += hash_shards(comm, child);
    return sum;
}

// Of everything in the tree, however its sharded arrays are shared out.
static uint64_t content_checksum(gs_comm *comm, const gs_state *state) {
    uint64_t shards = hash_shards(comm, state);
    gs_sum_u64(comm, &shards, 1);
    return gs_draw(gs_state_hash(state), shards);
}

static int64_t stored_bytes(gs_comm *comm, const gs_state *state) {
    const int64_t rows = state->sharded ? gs_total(comm, state->rows) : state->rows;
    int64_t bytes = NODE_BYTES + rows * row_bytes(state);
    for (const gs_state *child = state->first_child; child; child = child->next)
        bytes += stored_bytes(comm, child);
    return bytes;
}

static void write_array(const gs_hdf5_writer *writer, hid_t parent, const gs_state *array) {
    GS_SCRATCH(scratch);
    gs_comm *comm = writer->comm;
    const int64_t rows = array->sharded ? gs_total(comm, array->rows) : array->rows;
    const bool text = array->type == GS_CHAR;
    const hid_t type =
        text ? gs_hdf5_text_type(scratch, array->columns) : gs_hdf5_type(array->type);
    const hid_t stored = gs_hdf5_add_array(scratch, writer, parent, array->name, type, rows,
                                           text || array->columns == 1 ? 0 : array->columns);
    if (array->sharded) {
        gs_hdf5_set_int(writer, stored, SHARDED, 1);
        gs_hdf5_write_rows(writer, stored, gs_total_before(comm, array->rows), array->rows,
                           array->data);
        return;
    }
    const int64_t first = gs_even_start(rows, comm->size, comm->rank);
    gs_hdf5_write_rows(writer, stored, first,
                       gs_even_start(rows, comm->size, comm->rank + 1) - first,
                       (const char *)array->data + first * row_bytes(array));
}

static void write_group(const gs_hdf5_writer *writer, hid_t stored, const gs_state *group) {
    for (const gs_state *child = group->first_child; child; child = child->next) {
        GS_SCRATCH(scratch);
        if (child->type == GS_GROUP)
            write_group(writer, gs_hdf5_add_group(scratch, writer, stored, child->name), child);
        else
            write_array(writer, stored, child);
    }
}

// A checkpoint's version tells by which rules its run goes on, such as those for the folds. So it
// keeps the version of the checkpoint that it replaces, which is the one that the run resumed from.
static gs_status choose_version(gs_job *job, const char *path, const char *kind, int *version) {
    GS_SCRATCH(scratch);
    gs_file_identity old = {0};
    if (!strcmp(kind, "checkpoint"))
        GS_TRY(gs_job_agree(
            job, job->comm->rank ? GS_OK : gs_identify_file(scratch, path, &old, &job->error)));
    *version = gs_any(job->comm, old.version == GS_FIRST_FORMAT_VERSION) ? GS_FIRST_FORMAT_VERSION
                                                                         : GS_FORMAT_VERSION;
    return GS_OK;
}

gs_status gs_state_write(gs_job *job, const char *path, const char *kind, const gs_state *state,
                         uint64_t checksum) {
    GS_TIMED(job, GS_PHASE_WRITE);
    GS_SCRATCH(scratch);
    gs_hdf5_writer *writer;
    int version;
    GS_TRY(choose_version(job, path, kind, &version));
    GS_TRY(
        gs_hdf5_create(job, scratch, path, kind, version, stored_bytes(job->comm, state), &writer));
    write_group(writer, writer->id, state);
    gs_hdf5_set_checksum(writer, CONTENT_CHECKSUM, content_checksum(job->comm, state));
    return gs_hdf5_commit(job, writer, checksum);
}

// GS_GROUP if state has no such type.
static gs_type type_of(hid_t stored_type) {
    if (H5Tget_class(stored_type) == H5T_STRING)
        return H5Tis_variable_str(stored_type) ? GS_GROUP : GS_CHAR;
    for (gs_type type = GS_U8; type <= GS_F64; type++)
        if (H5Tequal(stored_type, gs_hdf5_type(type)) > 0)
            return type;
    return GS_GROUP;
}

static gs_status read_array(reading *file, hid_t stored, gs_state *parent, const char *name) {
    GS_SCRATCH(scratch);
    const hid_t stored_type = gs_hdf5_own(scratch, H5Dget_type(stored));
    const gs_type type = type_of(stored_type);
    int64_t rows, columns, bytes;
    const int dimensions = gs_hdf5_shape(stored, &rows, &columns);
    if (type == GS_CHAR)
        columns = (int64_t)H5Tget_size(stored_type);
    if (type == GS_GROUP || dimensions < 1 || dimensions > (type == GS_CHAR ? 1 : 2) ||
        columns < 1 || columns > INT32_MAX ||
        __builtin_mul_overflow(rows, columns * (int64_t)gs_type_size(type), &bytes) ||
        bytes > file->bytes_left)
        return GS_FAIL(file->error, "the part '%s' has the wrong type or shape", name);
    file->bytes_left -= bytes;
    const htri_t sharded = H5Aexists(stored, SHARDED);
    const int parts = sharded ? file->comm->size : 1, part = sharded ? file->comm->rank : 0;
    const int64_t first = gs_even_start(rows, parts, part);
    gs_state *array = gs_state_put(parent, name, type, gs_even_start(rows, parts, part + 1) - first,
                                   columns, NULL);
    array->sharded = sharded;
    if (sharded < 0 || !gs_hdf5_read_rows(stored, stored_type, first, array->rows, array->data))
        return GS_FAIL(file->error, "the part '%s' cannot be read", name);
    return GS_OK;
}

static gs_status read_group(reading *file, hid_t stored, gs_state *group, int depth);

static herr_t read_link(hid_t stored_group, const char *name, const H5L_info_t *link, void *data) {
    GS_SCRATCH(scratch);
    group_reading *parent = data;
    // Other kinds of link could lead out of the file.
    const hid_t stored = link->type == H5L_TYPE_HARD && parent->file->nodes++ < MOST_NODES
                             ? gs_hdf5_own(scratch, H5Oopen(stored_group, name, H5P_DEFAULT))
                             : H5I_INVALID_HID;
    if (H5Iget_type(stored) == H5I_DATASET)
        parent->status = read_array(parent->file, stored, parent->group, name);
    else if (H5Iget_type(stored) == H5I_GROUP && parent->depth < MOST_DEPTH)
        parent->status = read_group(parent->file, stored, gs_state_group(parent->group, name),
                                    parent->depth + 1);
    else
        parent->status = GS_FAIL(parent->file->error, "the part '%s' cannot be read", name);
    return parent->status != GS_OK;
}

static gs_status read_group(reading *file, hid_t stored, gs_state *group, int depth) {
    group_reading parent = {file, group, depth, GS_OK};
    if (H5Literate(stored, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, read_link, &parent) < 0)
        return GS_FAIL(file->error, "its list of parts cannot be read");
    return parent.status;
}

static gs_status read_parts(gs_job *job, gs_hdf5_reader *reader, const char *kind, gs_state *state,
                            uint64_t *checksum) {
    if (reader->kind && strcmp(reader->kind, kind) != 0)
        return GS_FAIL(&job->error, "it is a %.20s, not a %s", reader->kind, kind);
    if (!reader->kind || !gs_hdf5_get_checksum(reader, CONTENT_CHECKSUM, checksum))
        return GS_FAIL(&job->error, "it is not a gridsift %s", kind);
    hsize_t size = 0;
    H5Fget_filesize(reader->id, &size);
    reading file = {job->comm, &job->error, 0, (int64_t)size};
    return gs_error_within(&job->error, read_group(&file, reader->id, state, 0), "it is damaged");
}

static gs_status read_file(gs_job *job, const char *path, const char *kind, gs_state *state,
                           uint64_t *checksum) {
    GS_SCRATCH(scratch);
    gs_hdf5_reader reader;
    GS_TRY(gs_hdf5_open(scratch, path, &reader, &job->error));
    return gs_hdf5_conclude(&reader, read_parts(job, &reader, kind, state, checksum), &job->error);
}

static bool looks_like_input(const char *path) {
    GS_SCRATCH(scratch);
    gs_file_identity file;
    gs_error unreadable;
    if (gs_identify_file(scratch, path, &file, &unreadable) != GS_OK)
        return false;
    return file.kind ? !strcmp(file.kind, "data set") : access(path, R_OK) == 0 && !file.is_hdf5;
}

gs_status gs_state_read(gs_job *job, gs_pool *pool, const char *path, const char *kind,
                        gs_state **state) {
    GS_TIMED(job, GS_PHASE_READ);
    uint64_t recorded = 0;
    *state = gs_state_create(pool);
    const gs_status status = read_file(job, path, kind, *state, &recorded);
    if (status != GS_OK && !strcmp(kind, "model") && looks_like_input(path))
        gs_error_set(&job->error, "%s; the model comes first, and then the input",
                     gs_format(pool, "%s", job->error.message));
    GS_TRY(gs_job_agree(job, status));
    GS_TRY(gs_hdf5_same_for_all(job, path, recorded));
    if (gs_any(job->comm, content_checksum(job->comm, *state) != recorded))
        return GS_FAIL(&job->error, "%s: it is damaged: its content does not match its checksum",
                       path);
    return GS_OK;
}
