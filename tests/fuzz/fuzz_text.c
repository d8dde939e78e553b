// A libFuzzer target for the number, date, row and header parsers. tests/fuzz/run builds it.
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
    // The stream refuses a zero byte before any parser sees it.
    if (memchr(bytes, 0, size))
        return 0;
    require(broken_cell_property(text));
    for (const char *separator = ",;\t"; *separator; separator++)
        require(broken_row_property(text, *separator));
    if (memchr(bytes, '\n', size))
        require(broken_header_property(text));
    return 0;
}
