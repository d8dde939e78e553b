#include "mpi/files/codecs.h"

#include "src/base/numeric.h"

#include <bzlib.h>
#include <lzma.h>
#include <stdbool.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

static void leave(gs_byte_range *range, size_t left) {
    *range = (gs_byte_range){range->at + (range->left - left), left};
}

static gs_member_state state_of(bool ended, bool sound) {
    return ended ? GS_MEMBER_ENDED : sound ? GS_MEMBER_GOES_ON : GS_MEMBER_DAMAGED;
}

static void end_gzip(void *state) {
    inflateEnd(state);
}

static void *begin_gzip(gs_pool *pool) {
    z_stream *stream = GS_NEW(pool, z_stream, 1);
    gs_pool_defer(pool, end_gzip, stream);
    return inflateInit2(stream, 16 + MAX_WBITS) == Z_OK ? stream : NULL;
}

static gs_member_state decode_gzip(void *state, gs_byte_range *from, gs_byte_range *to) {
    z_stream *stream = state;
    stream->next_in = (Bytef *)from->at, stream->avail_in = (uInt)from->left;
    stream->next_out = (Bytef *)to->at, stream->avail_out = (uInt)to->left;
    const int result = inflate(stream, Z_NO_FLUSH);
    leave(from, stream->avail_in), leave(to, stream->avail_out);
    return state_of(result == Z_STREAM_END, result == Z_OK);
}

static void end_zstd(void *state) {
    ZSTD_freeDCtx(state);
}

static void *begin_zstd(gs_pool *pool) {
    enum { LONGEST_WINDOW_BITS = 31 }; // of `zstd --long=31`
    ZSTD_DCtx *context = ZSTD_createDCtx();
    gs_pool_defer(pool, end_zstd, context);
    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, LONGEST_WINDOW_BITS);
    return context;
}

static gs_member_state decode_zstd(void *state, gs_byte_range *from, gs_byte_range *to) {
    ZSTD_inBuffer in = {from->at, from->left, 0};
    ZSTD_outBuffer out = {to->at, to->left, 0};
    const size_t result = ZSTD_decompressStream(state, &out, &in);
    leave(from, in.size - in.pos), leave(to, out.size - out.pos);
    return state_of(result == 0, !ZSTD_isError(result));
}

static void end_xz(void *state) {
    lzma_end(state);
}

static void *begin_xz(gs_pool *pool) {
    lzma_stream *stream = GS_NEW(pool, lzma_stream, 1);
    gs_pool_defer(pool, end_xz, stream);
    return lzma_stream_decoder(stream, UINT64_MAX, 0) == LZMA_OK ? stream : NULL;
}

static gs_member_state decode_xz(void *state, gs_byte_range *from, gs_byte_range *to) {
    lzma_stream *stream = state;
    stream->next_in = (uint8_t *)from->at, stream->avail_in = from->left;
    stream->next_out = (uint8_t *)to->at, stream->avail_out = to->left;
    const lzma_ret result = lzma_code(stream, LZMA_RUN);
    leave(from, stream->avail_in), leave(to, stream->avail_out);
    return state_of(result == LZMA_STREAM_END, result == LZMA_OK);
}

static void end_bzip2(void *state) {
    BZ2_bzDecompressEnd(state);
}

static void *begin_bzip2(gs_pool *pool) {
    bz_stream *stream = GS_NEW(pool, bz_stream, 1);
    gs_pool_defer(pool, end_bzip2, stream);
    return BZ2_bzDecompressInit(stream, 0, 0) == BZ_OK ? stream : NULL;
}

static gs_member_state decode_bzip2(void *state, gs_byte_range *from, gs_byte_range *to) {
    bz_stream *stream = state;
    stream->next_in = from->at, stream->avail_in = (unsigned)from->left;
    stream->next_out = to->at, stream->avail_out = (unsigned)to->left;
    const int result = BZ2_bzDecompress(stream);
    leave(from, stream->avail_in), leave(to, stream->avail_out);
    return state_of(result == BZ_STREAM_END, result == BZ_OK);
}

const gs_codec *gs_codec_of(gs_byte_range start) {
    static const struct {
        const char *signature;
        gs_codec codec;
    } known[] = {{"\x1f\x8b", {"gzip", begin_gzip, decode_gzip}},
                 {"\x28\xb5\x2f\xfd", {"zstd", begin_zstd, decode_zstd}},
                 {"\x50\x2a\x4d\x18", {"zstd", begin_zstd, decode_zstd}}, // as pzstd starts
                 {"\3757zXZ", {"xz", begin_xz, decode_xz}},
                 {"BZh", {"bzip2", begin_bzip2, decode_bzip2}}};
    for (int i = 0; i < GS_COUNT(known); i++) {
        const size_t size = strlen(known[i].signature);
        if (start.left >= size && !memcmp(start.at, known[i].signature, size))
            return &known[i].codec;
    }
    return NULL;
}
