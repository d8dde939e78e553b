// The decompressors of gzip, zstd, xz and bzip2 behind one face. Each is its format's own library,
// since libarchive checks neither gzip's checksums nor what follows the last member.
#pragma once

#include "src/base/pool.h"

typedef struct {
    char *at;
    size_t left;
} gs_byte_range;

typedef enum { GS_MEMBER_GOES_ON, GS_MEMBER_ENDED, GS_MEMBER_DAMAGED } gs_member_state;

// A file holds one or more members, each complete in itself.
typedef struct {
    const char *name;
    // The state for one member, which goes with the pool. Null if there is no memory.
    void *(*begin)(gs_pool *pool);
    // Moves both ranges on by what it used of them.
    gs_member_state (*decode)(void *state, gs_byte_range *from, gs_byte_range *to);
} gs_codec;

// Null for a file that is not compressed.
const gs_codec *gs_codec_of(gs_byte_range start);
