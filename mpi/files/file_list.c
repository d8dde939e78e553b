#include "mpi/files/file_list.h"

#include "mpi/comm/exchange.h"
#include "mpi/files/zip_archive.h"
#include "src/base/numeric.h"
#include "src/base/text_buffer.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#define COMPRESSED "?(.gz|.zst|.xz|.bz2)"

// Names of tables. A later kind counts only where there is none of the earlier ones, since beside
// CSV files a .txt file is more likely a note, and an archive a copy.
static const char *const TABLE_NAMES[] = {"*.[ct]sv" COMPRESSED, "*.@(parquet|pq)",
                                          "*.txt" COMPRESSED, "*.zip"};

static bool matches(const char *pattern, const char *name) {
    return !fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH);
}

// The list travels as bytes: each file's size, then its path with its zero.
static void add_file(gs_text *list, const char *path, int64_t size) {
    gs_text_append(list, (const char *)&size, sizeof size);
    gs_text_append(list, path, (int64_t)strlen(path) + 1);
}

static gs_status add_members(gs_text *list, const char *path, zip_t *archive, const char *pattern,
                             gs_error *error) {
    GS_SCRATCH(scratch);
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
        zip_stat_t member;
        if (zip_stat_index(archive, (zip_uint64_t)i, 0, &member) != 0)
            return GS_FAIL(error, "%s: cannot read it: %s", path, zip_strerror(archive));
        if (!matches(pattern, member.name) || matches("?(*/).[!/]*", member.name))
            continue;
        if (zip_name_locate(archive, member.name, 0) != i)
            return GS_FAIL(error, "%s: it holds two files named %s; unpack it", path, member.name);
        add_file(list, gs_format(scratch, "%s/%s", path, member.name), (int64_t)member.size);
    }
    return GS_OK;
}

// `size` is that of a regular file, which may be a zip archive.
static gs_status add_tables(gs_text *list, const char *path, int64_t size, gs_error *error) {
    if (!gs_is_zip(path)) {
        add_file(list, path, size);
        return GS_OK;
    }
    GS_SCRATCH(scratch);
    zip_t *archive;
    GS_TRY(gs_zip_open_checked(scratch, path, &archive, error));
    const int64_t had = list->size;
    for (int kind = 0; kind < GS_COUNT(TABLE_NAMES) && list->size == had; kind++)
        GS_TRY(add_members(list, path, archive, TABLE_NAMES[kind], error));
    return list->size > had ? GS_OK : GS_FAIL(error, "%s: the archive holds no CSV file", path);
}

static int by_name(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Opening each of a folder's many files on one rank would be slow, so here the name decides.
static gs_status add_entry(gs_text *list, const FTSENT *entry, gs_error *error) {
    if (matches("*.zip", entry->fts_name))
        return add_tables(list, entry->fts_path, entry->fts_statp->st_size, error);
    add_file(list, entry->fts_path, entry->fts_statp->st_size);
    return GS_OK;
}

// The kind of table that keeps its log under this name, or null.
static const char *versioned_format(const char *name) {
    return !strcmp(name, "_delta_log")                             ? "a Delta"
           : !strcmp(name, ".hoodie")                              ? "a Hudi"
           : !strncmp(name, "snap-", 5) && matches("*.avro", name) ? "an Iceberg"
                                                                   : NULL;
}

static gs_status add_matches(gs_text *list, const char *folder, const char *pattern,
                             const struct stat *other, gs_error *error) {
    char *roots[] = {gs_format(list->pool, "%s", folder), NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL, by_name);
    gs_status status = walk ? GS_OK : GS_FAIL(error, "%s: %s", folder, strerror(errno));
    for (FTSENT *entry; status == GS_OK && (entry = fts_read(walk));) {
        const bool wanted = matches(pattern, entry->fts_name);
        if (versioned_format(entry->fts_name))
            status = GS_FAIL(error,
                             "%s: %s table also keeps files that no longer count; export it as "
                             "plain Parquet",
                             folder, versioned_format(entry->fts_name));
        else if (entry->fts_level > 0 && matches("@(.*|_temporary)", entry->fts_name))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_errno || (wanted && entry->fts_info == FTS_SLNONE))
            status = GS_FAIL(error, "%s: cannot read it: %s", entry->fts_path,
                             strerror(entry->fts_errno ? entry->fts_errno : ENOENT));
        else if (wanted && entry->fts_info == FTS_F && !same_file(entry->fts_statp, other))
            status = add_entry(list, entry, error);
    }
    if (walk)
        fts_close(walk);
    return status;
}

static gs_status add_path(gs_text *list, const char *path, const struct stat *other,
                          gs_error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0)
        return GS_FAIL(error, "%s: cannot read it: %s", path, strerror(errno));
    if (S_ISREG(facts.st_mode))
        return add_tables(list, path, facts.st_size, error);
    if (!S_ISDIR(facts.st_mode))
        return GS_FAIL(error, "%s: a pipe or device cannot be read twice; save it as a file", path);
    const int64_t had = list->size;
    for (int kind = 0; kind < GS_COUNT(TABLE_NAMES) && list->size == had; kind++)
        GS_TRY(add_matches(list, path, TABLE_NAMES[kind], other, error));
    return list->size > had
               ? GS_OK
               : GS_FAIL(error, "%s: the folder holds no CSV file, nor any in Parquet", path);
}

// What its cells would take as numbers. It only serves to share the work evenly.
static int64_t size_of_table(const gs_typed_table *table) {
    return table->rows * table->schema->n_children * (int64_t)sizeof(double);
}

static const char *part_below(const char *path, const char *const *named, int count) {
    for (int i = 0; i < count; i++) {
        const size_t size = strlen(named[i]);
        if (size && !strncmp(path, named[i], size) && (path[size] == '/' || path[size - 1] == '/'))
            return path + size;
    }
    return "";
}

gs_status gs_list_files(gs_job *job, gs_pool *pool, const char *const *paths, int path_count,
                        const char *other, gs_listed_file **files, int64_t *count) {
    GS_SCRATCH(scratch);
    gs_text list = {.pool = scratch};
    gs_status status = GS_OK;
    struct stat other_facts = {0};
    if (other && job->comm->rank == 0)
        stat(other, &other_facts);
    for (int i = 0; i < path_count && job->comm->rank == 0 && status == GS_OK; i++) {
        const gs_typed_table *table = gs_memory_table_find(job->tables, paths[i]);
        if (table)
            add_file(&list, paths[i], size_of_table(table));
        else
            status = add_path(&list, paths[i], &other_facts, &job->error);
    }
    GS_TRY(gs_job_agree(job, status));
    int64_t size, capacity = 0;
    const char *at = gs_gather_all(pool, job->comm, list.bytes, list.size, 1, &size);
    *files = NULL;
    *count = 0;
    for (const char *end = at + size; at < end; at += strlen(at) + 1) {
        *files = gs_reserve(pool, *files, &capacity, *count + 1, sizeof **files);
        gs_listed_file *file = &(*files)[(*count)++];
        memcpy(&file->size, at, sizeof file->size);
        file->path = at += sizeof file->size;
        file->table = gs_memory_table_find(job->tables, file->path);
        file->below = part_below(file->path, paths, path_count);
    }
    if (*count > GS_MOST_FILES)
        return GS_FAIL(&job->error, "%s: the limit is %d files", paths[0], GS_MOST_FILES);
    return GS_OK;
}

gs_cell gs_file_stem(const char *path) {
    const char *end = path + strlen(path);
    while (end > path + 1 && end[-1] == '/')
        end--;
    const char *slash = memrchr(path, '/', (size_t)(end - path)), *name = slash ? slash + 1 : path;
    for (const char *dot; (dot = memrchr(name, '.', (size_t)(end - name))) && dot > name &&
                          gs_cell_among((gs_cell){dot + 1, end - dot - 1},
                                        "csv|tsv|txt|dat|gz|zst|xz|bz2|parquet|pq") >= 0;)
        end = dot;
    return (gs_cell){name, end - name};
}

const char *gs_name_of_paths(gs_pool *pool, const char *const *paths, int count) {
    return count == 1 ? paths[0] : gs_format(pool, "%s and %d more", paths[0], count - 1);
}
