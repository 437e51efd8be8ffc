#include "common/decompress.h"

#include "common/alloc.h"
#include <bzlib.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* Enough for `xz -9` and `zstd --long=30`; a header cannot ask for more. */
enum { WINDOW_LIMIT_LOG = 30 };

static bool gzip_recognise(const uint8_t head[DECOMPRESS_MAGIC_BYTES])
{
    return !memcmp(head, "\x1f\x8b\x08", 3) && !(head[3] & 0xe0);
}

static void *gzip_create(void)
{
    z_stream *stream = xcalloc(1, sizeof *stream);
    if (inflateInit2(stream, 16 + MAX_WBITS) != Z_OK)
        alloc_fail();
    return stream;
}

static enum decompress_result gzip_step(void *decoder, struct decompress_buffers *buffers, const char **why)
{
    z_stream *stream = decoder;
    stream->next_in = buffers->in;
    stream->avail_in = (uInt)(buffers->in_end - buffers->in);
    stream->next_out = buffers->out;
    stream->avail_out = (uInt)(buffers->out_end - buffers->out);
    int code = inflate(stream, Z_NO_FLUSH);
    buffers->in = stream->next_in;
    buffers->out = stream->next_out;
    if (code == Z_MEM_ERROR)
        alloc_fail();
    if (code == Z_OK || code == Z_BUF_ERROR)
        return DECOMPRESS_MORE;
    if (stream->msg)
        *why = strcmp(stream->msg, "incorrect data check") != 0 ? stream->msg : "bad CRC checksum";
    return code == Z_STREAM_END ? DECOMPRESS_STREAM_END : DECOMPRESS_DAMAGED;
}

static void gzip_destroy(void *decoder)
{
    inflateEnd(decoder);
    free(decoder);
}

static bool xz_recognise(const uint8_t head[DECOMPRESS_MAGIC_BYTES])
{
    return !memcmp(head, "\3757zXZ", 6);
}

/* A trace's dictionary is often 64 MiB, and faulting that in a small page at a time is a sixth of a short run. */
static void *xz_allocate(void *context, size_t count, size_t bytes)
{
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    (void)context;
    void *block = NULL;
    if (count * bytes < HUGE_PAGE_BYTES)
        return malloc(count * bytes);
    if (posix_memalign(&block, HUGE_PAGE_BYTES, count * bytes) != 0)
        return NULL;
    madvise(block, count * bytes, MADV_HUGEPAGE);
    return block;
}

static void *xz_create(void)
{
    lzma_stream *stream = xcalloc(1, sizeof *stream);
    static const lzma_allocator allocator = {.alloc = xz_allocate};
    stream->allocator = &allocator;
    if (lzma_stream_decoder(stream, UINT64_C(2) << WINDOW_LIMIT_LOG, 0) != LZMA_OK)
        alloc_fail();
    return stream;
}

static enum decompress_result xz_step(void *decoder, struct decompress_buffers *buffers, const char **why)
{
    lzma_stream *stream = decoder;
    stream->next_in = buffers->in;
    stream->avail_in = (size_t)(buffers->in_end - buffers->in);
    stream->next_out = buffers->out;
    stream->avail_out = (size_t)(buffers->out_end - buffers->out);
    lzma_ret code = lzma_code(stream, LZMA_RUN);
    buffers->in = buffers->in_end - stream->avail_in;
    buffers->out = stream->next_out;
    if (code == LZMA_MEM_ERROR)
        alloc_fail();
    if (code == LZMA_OK || code == LZMA_BUF_ERROR)
        return DECOMPRESS_MORE;
    if (code == LZMA_MEMLIMIT_ERROR)
        *why = "it needs over 2 GiB to decode";
    return code == LZMA_STREAM_END ? DECOMPRESS_STREAM_END : DECOMPRESS_DAMAGED;
}

static void xz_destroy(void *decoder)
{
    lzma_end(decoder);
    free(decoder);
}

static bool bzip2_recognise(const uint8_t head[DECOMPRESS_MAGIC_BYTES])
{
    return !memcmp(head, "BZh", 3) && (!memcmp(head + 4, "1AY&SY", 6) || !memcmp(head + 4, "\x17rE8P\x90", 6));
}

static void *bzip2_create(void)
{
    bz_stream *stream = xcalloc(1, sizeof *stream);
    if (BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
        alloc_fail();
    return stream;
}

static enum decompress_result bzip2_step(void *decoder, struct decompress_buffers *buffers, const char **why)
{
    (void)why;
    bz_stream *stream = decoder;
    stream->next_in = (char *)buffers->in;
    stream->avail_in = (unsigned)(buffers->in_end - buffers->in);
    stream->next_out = (char *)buffers->out;
    stream->avail_out = (unsigned)(buffers->out_end - buffers->out);
    int code = BZ2_bzDecompress(stream);
    buffers->in = (uint8_t *)stream->next_in;
    buffers->out = (uint8_t *)stream->next_out;
    if (code == BZ_MEM_ERROR)
        alloc_fail();
    return code == BZ_OK ? DECOMPRESS_MORE : code == BZ_STREAM_END ? DECOMPRESS_STREAM_END : DECOMPRESS_DAMAGED;
}

static void bzip2_destroy(void *decoder)
{
    BZ2_bzDecompressEnd(decoder);
    free(decoder);
}

/* pzstd starts a file with a skippable frame of four bytes. */
static bool zstd_recognise(const uint8_t head[DECOMPRESS_MAGIC_BYTES])
{
    return !memcmp(head, "\x28\xb5\x2f\xfd", 4) || !memcmp(head, "\x50\x2a\x4d\x18\x04\0\0", 8);
}

static void *zstd_create(void)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        alloc_fail();
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, WINDOW_LIMIT_LOG);
    return context;
}

static enum decompress_result zstd_step(void *decoder, struct decompress_buffers *buffers, const char **why)
{
    ZSTD_inBuffer in = {buffers->in, (size_t)(buffers->in_end - buffers->in), 0};
    ZSTD_outBuffer out = {buffers->out, (size_t)(buffers->out_end - buffers->out), 0};
    size_t code = ZSTD_decompressStream(decoder, &out, &in);
    buffers->in += in.pos;
    buffers->out += out.pos;
    if (!ZSTD_isError(code))
        return code ? DECOMPRESS_MORE : DECOMPRESS_STREAM_END;
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        alloc_fail();
    *why = ZSTD_getErrorName(code);
    return DECOMPRESS_DAMAGED;
}

static void zstd_destroy(void *decoder)
{
    ZSTD_freeDCtx(decoder);
}

static const struct decompress_format formats[] = {
    {"gzip", gzip_recognise, gzip_create, gzip_step, gzip_destroy},
    {"xz", xz_recognise, xz_create, xz_step, xz_destroy},
    {"bzip2", bzip2_recognise, bzip2_create, bzip2_step, bzip2_destroy},
    {"zstd", zstd_recognise, zstd_create, zstd_step, zstd_destroy},
};

const struct decompress_format *decompress_recognise(const uint8_t *head, size_t bytes)
{
    for (size_t i = 0; bytes >= DECOMPRESS_MAGIC_BYTES && i < COUNT_OF(formats); i++)
        if (formats[i].recognise(head))
            return &formats[i];
    return NULL;
}
