/* XXH3, 64 bits: the checksum of partitions and shards. It is compiled in, so that a library of ours needs no other. */
#ifndef COMMON_CHECKSUM_H
#define COMMON_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Pieces are chained by passing the checksum so far as `seed`; the first has 0. */
uint64_t checksum_bytes(const void *data, size_t bytes, uint64_t seed);

#endif
