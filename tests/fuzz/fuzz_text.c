// A libFuzzer target for the parsers of numbers, dates, rows, headers, NEM12 and zones, and for the
// assembly of readings. tests/fuzz/run builds it.
#include "tests/support/reading_properties.h"
#include "tests/support/text_properties.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(const char *broken) {
    if (!broken)
        return;
    fprintf(stderr, "Broken property: %s\n", broken);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const gs_cell text = {(const char *)bytes, (int64_t)size};
    // The first bytes choose among the targets that take any bytes.
    if (size > 4 && !memcmp(bytes, "TZif", 4))
        require(broken_zone_property(bytes, (int64_t)size));
    if (size > 1 && bytes[0] == '!')
        require(broken_assembly_property(bytes + 1, (int64_t)size - 1));
    // The stream refuses a zero byte before any parser sees it.
    if (memchr(bytes, 0, size))
        return 0;
    require(broken_cell_property(text));
    for (const char *separator = ",;\t"; *separator; separator++)
        require(broken_row_property(text, *separator));
    if (memchr(bytes, '\n', size))
        require(broken_header_property(text));
    require(broken_nem12_property(text));
    return 0;
}
