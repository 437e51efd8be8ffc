#include "compiler/mfir/deflate.h"
#include "common/alloc.h"
#include <assert.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

enum { ZLIB_HEADER_BYTES = 2 };

struct deflater {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL1_DEFAULT];
};

size_t deflater_pack(struct deflater *deflater, const uint8_t *data, size_t bytes, uint8_t *packed)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->work;
    stream->level_buf_size = sizeof deflater->work;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)data;
    stream->avail_in = (uint32_t)bytes;
    stream->next_out = packed;
    stream->avail_out = (uint32_t)deflate_bound(bytes);
    int result = isal_deflate_stateless(stream);
    assert(result == COMP_OK);
    return stream->total_out;
}

/* The stream's own checksum is skipped: the whole file's has been verified. */
size_t deflate_unpack(const uint8_t *packed, size_t bytes, uint8_t *data, size_t capacity)
{
    if (bytes <= ZLIB_HEADER_BYTES)
        return 0;
    struct inflate_state state;
    isal_inflate_init(&state);
    state.next_in = (uint8_t *)packed + ZLIB_HEADER_BYTES;
    state.avail_in = (uint32_t)(bytes - ZLIB_HEADER_BYTES);
    state.next_out = data;
    state.avail_out = (uint32_t)capacity;
    return isal_inflate_stateless(&state) == ISAL_DECOMP_OK ? state.total_out : 0;
}

struct deflater *deflater_create(void)
{
    return xcalloc(1, sizeof(struct deflater));
}

void deflater_destroy(struct deflater *deflater)
{
    free(deflater);
}
