#include "common/checksum.h"
#ifndef __clang_analyzer__ /* the analyser would check the library's own code */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t checksum_bytes(const void *data, size_t bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, bytes, seed);
}
