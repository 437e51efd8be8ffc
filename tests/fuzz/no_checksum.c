/* Takes the place of common/checksum.c, so that a mutated file reaches the code behind its checksums. */
#include "common/checksum.h"

uint64_t checksum_bytes(const void *data, size_t bytes, uint64_t seed)
{
    (void)data, (void)bytes, (void)seed;
    return 0;
}
