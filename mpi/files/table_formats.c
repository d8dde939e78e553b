#include "mpi/files/table_formats.h"

#include "src/base/numeric.h"

#include <fnmatch.h>

const gs_table_format *gs_table_format_of(const char *path) {
    static const gs_table_format *const formats[] = {&gs_parquet_format, &gs_workbook_format};
    for (int i = 0; i < GS_COUNT(formats); i++)
        if (!fnmatch(formats[i]->endings, path, FNM_EXTMATCH | FNM_CASEFOLD))
            return formats[i];
    return NULL;
}
