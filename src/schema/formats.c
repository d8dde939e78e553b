#include "src/schema/formats.h"

#include "src/base/numeric.h"

#define CONVERT(format) "it is " format ", which gridsift does not read; convert it to CSV"
#define UNPACK(format) "it is " format ", which gridsift does not read; unpack it"

static const struct {
    int64_t offset;
    const char *signature, *complaint;
} formats[] = {
    {0, "\xd0\xcf\x11\xe0", GS_WORKBOOK_COMPLAINT},
    {0, "PAR1\x15", "it is Parquet, which cannot be read from within an archive; unpack it"},
    {0, "ARROW1", CONVERT("Arrow (Feather)")},
    {0, "Obj\1", CONVERT("Avro")},
    {0, "SQLite format 3", CONVERT("an SQLite database")},
    {4, "Standard Jet DB", CONVERT("an Access database")},
    {4, "Standard ACE DB", CONVERT("an Access database")},
    {0, "CDF\1", CONVERT("netCDF 3")},
    {0, "CDF\2", CONVERT("netCDF 3")},
    {0, "\x93NUMPY", CONVERT("a NumPy array")},
    {0, "MATLAB ", CONVERT("a MATLAB file")},
    {0, "%PDF-", CONVERT("PDF")},
    {0, "<?xml", CONVERT("XML")},
    {0, "<feed", CONVERT("XML")},
    {0, "<!DOCTYPE", CONVERT("HTML")},
    {0, "<!doctype", CONVERT("HTML")},
    {0, "<html", CONVERT("HTML")},
    {0, "{\"", CONVERT("JSON")},
    {0, "{\n", CONVERT("JSON")},
    {0, "{\r", CONVERT("JSON")},
    {0, "[{", CONVERT("JSON")},
    {0, "[\n", CONVERT("JSON")},
    {0, "[\r", CONVERT("JSON")},
    {0, "UNA:", CONVERT("EDIFACT (MSCONS)")},
    {0, "UNB+", CONVERT("EDIFACT (MSCONS)")},
    {0, "100,NEM13", CONVERT("NEM13")},
    {0, "\x89HDF", "it is HDF5, which cannot be read as a table or from within an archive"},
    {0, "PK\3\4", UNPACK("a zip archive within another archive")},
    {0, "7z\xbc\xaf", UNPACK("a 7z archive")},
    {0, "Rar!\x1a", UNPACK("a RAR archive")},
    {0, "\x04\x22\x4d\x18", UNPACK("compressed with LZ4")},
    {257, "ustar", UNPACK("a tar archive")},
};

const char *gs_format_complaint(gs_cell start) {
    if (start.size >= 3 && !memcmp(start.text, "\ufeff", 3))
        start = (gs_cell){start.text + 3, start.size - 3};
    for (int i = 0; i < GS_COUNT(formats); i++) {
        const size_t size = strlen(formats[i].signature);
        if (start.size >= formats[i].offset + (int64_t)size &&
            !memcmp(start.text + formats[i].offset, formats[i].signature, size))
            return formats[i].complaint;
    }
    return NULL;
}
