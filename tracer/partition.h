/* Partition files, written and read. docs/tracer.md has the format. */
#ifndef TRACER_PARTITION_H
#define TRACER_PARTITION_H

#include "tracer/block.h"

#define TRACE_DESCRIPTION "description.json"
/* Every file that belongs to a partition starts with this, whoever made it. */
#define TRACE_PARTITION_PREFIX "partition-"
#define TRACE_PARTITION_SUFFIX ".mtp"

struct trace_block_entry {
    uint32_t table, rows;
    uint64_t offset, bytes, checksum;
};

char *trace_partition_path(const char *directory, uint64_t index, const char *suffix);

enum { TRACE_BUNDLE_BYTES = 128 << 10, TRACE_BUNDLE_BLOCKS = 256 };

/* Encoded blocks on their way to a partition. Only their table, rows and bytes are known yet. */
struct trace_bundle {
    size_t count, bytes;
    struct trace_block_entry blocks[TRACE_BUNDLE_BLOCKS];
    uint8_t data[TRACE_BUNDLE_BYTES + TRACE_BLOCK_BYTES];
};

static inline bool trace_bundle_is_full(const struct trace_bundle *bundle)
{
    return bundle->bytes >= TRACE_BUNDLE_BYTES || bundle->count == TRACE_BUNDLE_BLOCKS;
}

/* Writes partitions 0, 1, ... of one trace. */
struct trace_output;

/* Null when the host has no memory. */
struct trace_output *trace_output_create(const char *directory, const struct trace_domains *domains);
bool trace_output_add(struct trace_output *output, const struct trace_bundle *bundle, struct error *err);
bool trace_output_seal(struct trace_output *output, struct error *err);
uint64_t trace_output_partitions(const struct trace_output *output);
uint64_t trace_output_bytes(const struct trace_output *output);
/* Removes a partition that was not sealed. */
void trace_output_destroy(struct trace_output *output);

struct trace_partition {
    char *path;
    int descriptor;
    struct trace_domains *domains;
    struct trace_block_entry *blocks;
    size_t block_count;
};

bool trace_partition_open(struct trace_partition *partition, const char *directory, uint64_t index, struct error *err);
/* As trace_block_decode, once the block's checksum is verified. */
bool trace_partition_read(const struct trace_partition *partition, size_t block, int64_t *values, uint64_t *nulls,
                          struct error *err);
void trace_partition_close(struct trace_partition *partition);

#endif
