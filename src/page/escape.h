// Users' text, such as a meter's ID, made harmless for where it is shown.
#pragma once

#include "src/base/pool.h"

// For a terminal: control characters are spelled out, as in \x1b.
const char *gs_printable(gs_pool *pool, const char *text);
// For the text and the quoted attributes of HTML and SVG. It is printable too.
const char *gs_escaped(gs_pool *pool, const char *text);
