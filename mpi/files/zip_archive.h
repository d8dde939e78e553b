// Zip archives, which stand for the files in them as a folder does: export.zip/january.csv is a
// path. Not collective.
#pragma once

#include "src/base/pool.h"

#include <stdbool.h>
#include <zip.h>

// Whether a regular file starts as a zip archive does.
bool gs_is_zip(const char *path);
// Refuses a workbook, and an archive that is damaged or has bytes before or after it.
gs_status gs_zip_open_checked(gs_pool *pool, const char *path, zip_t **archive, gs_error *error);
// Opens a file by a path that leads through an archive.
gs_status gs_zip_open_member(gs_pool *pool, const char *path, zip_file_t **member, gs_error *error);
