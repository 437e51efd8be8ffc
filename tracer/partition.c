#include "tracer/partition.h"
#include "common/alloc.h"
#include "common/checksum.h"
#include "common/file.h"
#include "common/json.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "MTRACE\r\n"

struct trailer {
    char magic[8];
    uint64_t version, index, block_count, domain_bytes;
    uint64_t checksum; /* of the directory, the domains and the members above */
};

struct trace_output {
    char *directory, *domain_text, *path, *temporary;
    int descriptor;
    uint64_t index, offset, total_bytes;
    struct trace_block_entry *blocks;
    size_t block_count, block_capacity;
};

char *trace_partition_path(const char *directory, uint64_t index, const char *suffix)
{
    return xformat("%s/" TRACE_PARTITION_PREFIX "%06" PRIu64 "%s", directory, index, suffix);
}

static uint64_t trailer_checksum(const struct trailer *trailer, const void *blocks, const char *domain_text)
{
    uint64_t sum = checksum_bytes(blocks, trailer->block_count * sizeof(struct trace_block_entry), 0);
    sum = checksum_bytes(domain_text, trailer->domain_bytes, sum);
    return checksum_bytes(trailer, offsetof(struct trailer, checksum), sum);
}

struct trace_output *trace_output_create(const char *directory, const struct trace_domains *domains)
{
    struct trace_output *output = calloc(1, sizeof *output);
    if (!output)
        return NULL;
    output->descriptor = -1;
    output->directory = strdup(directory);
    output->domain_text = json_dumps(domains->documents, JSON_COMPACT);
    if (output->directory && output->domain_text)
        return output;
    trace_output_destroy(output);
    return NULL;
}

static bool output_write(struct trace_output *output, const void *data, size_t bytes, struct error *err)
{
    if (output->descriptor < 0) {
        free(output->path);
        free(output->temporary);
        output->path = trace_partition_path(output->directory, output->index, TRACE_PARTITION_SUFFIX);
        output->temporary = file_temporary_name(output->path);
        output->descriptor = open(output->temporary, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        if (output->descriptor < 0)
            return error_system(err, ERROR_IO, errno, "cannot write %s", output->path);
    }
    output->total_bytes += bytes;
    return file_write_all(output->descriptor, data, bytes, output->path, err);
}

bool trace_output_add(struct trace_output *output, const struct trace_bundle *bundle, struct error *err)
{
    if (output->block_count + bundle->count > output->block_capacity) {
        size_t capacity = 2 * output->block_capacity + TRACE_BUNDLE_BLOCKS;
        struct trace_block_entry *blocks = reallocarray(output->blocks, capacity, sizeof *blocks);
        if (!blocks)
            return error_system(err, ERROR_IO, ENOMEM, "cannot write to %s", output->directory);
        output->blocks = blocks;
        output->block_capacity = capacity;
    }
    const uint8_t *data = bundle->data;
    for (size_t i = 0; i < bundle->count; i++) {
        struct trace_block_entry *entry = &output->blocks[output->block_count++];
        *entry = bundle->blocks[i];
        entry->offset = output->offset;
        entry->checksum = checksum_bytes(data, entry->bytes, 0);
        output->offset += entry->bytes;
        data += entry->bytes;
    }
    return output_write(output, bundle->data, bundle->bytes, err);
}

bool trace_output_seal(struct trace_output *output, struct error *err)
{
    struct trailer trailer = {MAGIC, TRACE_VERSION, output->index, output->block_count, strlen(output->domain_text), 0};
    trailer.checksum = trailer_checksum(&trailer, output->blocks, output->domain_text);
    if (!output_write(output, output->blocks, output->block_count * sizeof *output->blocks, err) ||
        !output_write(output, output->domain_text, trailer.domain_bytes, err) ||
        !output_write(output, &trailer, sizeof trailer, err))
        return false;
    int number = close(output->descriptor) == 0 ? 0 : errno;
    output->descriptor = -1;
    if (number) {
        unlink(output->temporary);
        return error_system(err, ERROR_IO, number, "cannot write %s", output->path);
    }
    output->offset = output->block_count = 0;
    output->index++;
    return file_commit(output->temporary, output->path, err);
}

uint64_t trace_output_partitions(const struct trace_output *output)
{
    return output->index;
}

uint64_t trace_output_bytes(const struct trace_output *output)
{
    return output->total_bytes;
}

void trace_output_destroy(struct trace_output *output)
{
    if (!output)
        return;
    if (output->descriptor >= 0) {
        close(output->descriptor);
        unlink(output->temporary);
    }
    free(output->directory);
    free(output->domain_text);
    free(output->path);
    free(output->temporary);
    free(output->blocks);
    free(output);
}

static bool check_blocks(const struct trace_partition *partition, uint64_t end, struct error *err)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < partition->block_count; i++) {
        const struct trace_block_entry *block = &partition->blocks[i];
        if (block->table >= (uint32_t)partition->domains->table_count || block->bytes > TRACE_BLOCK_BYTES ||
            block->offset != offset || partition->domains->tables[block->table].columns.count == 0)
            return error_damaged(err, "%s is damaged: block %zu makes no sense", partition->path, i);
        offset += block->bytes;
    }
    return offset == end || error_damaged(err, "%s is damaged: its blocks do not fill it", partition->path);
}

static bool read_directory(struct trace_partition *partition, const struct trailer *trailer, uint64_t end,
                           struct error *err)
{
    size_t directory_bytes = trailer->block_count * sizeof *partition->blocks;
    uint64_t start = end - trailer->domain_bytes - directory_bytes;
    partition->block_count = trailer->block_count;
    partition->blocks = xmalloc(directory_bytes + trailer->domain_bytes);
    const char *text = (const char *)partition->blocks + directory_bytes;
    if (!file_read_at(partition->descriptor, partition->blocks, end - start, start, partition->path, err))
        return false;
    if (trailer_checksum(trailer, partition->blocks, text) != trailer->checksum)
        return error_damaged(err, "%s is damaged: its directory fails its checksum", partition->path);
    json_t *documents = json_parse_text(text, trailer->domain_bytes, partition->path, err);
    partition->domains = documents ? trace_domains_create(documents, NULL, err) : NULL;
    json_decref(documents);
    return partition->domains ? check_blocks(partition, start, err) : error_wrap(err, "%s", partition->path);
}

static bool read_trailer(struct trace_partition *partition, uint64_t index, struct error *err)
{
    struct stat status;
    struct trailer trailer;
    const char *path = partition->path;
    if (partition->descriptor < 0 || fstat(partition->descriptor, &status) != 0)
        return error_system(err, ERROR_DAMAGED, errno, "cannot read %s", path);
    if ((uint64_t)status.st_size < sizeof trailer)
        return error_damaged(err, "%s is damaged: it is cut off", path);
    uint64_t end = (uint64_t)status.st_size - sizeof trailer;
    if (!file_read_at(partition->descriptor, &trailer, sizeof trailer, end, path, err))
        return false;
    if (memcmp(trailer.magic, MAGIC, sizeof trailer.magic) != 0)
        return error_damaged(err, "%s is damaged: it is cut off, or not a partition", path);
    if (trailer.version != TRACE_VERSION)
        return error_damaged(err, "%s has format version %" PRIu64 ", not %d", path, trailer.version, TRACE_VERSION);
    if (trailer.index != index || trailer.domain_bytes > end ||
        trailer.block_count > (end - trailer.domain_bytes) / sizeof *partition->blocks)
        return error_damaged(err, "%s is damaged: its trailer makes no sense", path);
    return read_directory(partition, &trailer, end, err);
}

bool trace_partition_open(struct trace_partition *partition, const char *directory, uint64_t index, struct error *err)
{
    *partition = (struct trace_partition){.path = trace_partition_path(directory, index, TRACE_PARTITION_SUFFIX)};
    partition->descriptor = open(partition->path, O_RDONLY | O_CLOEXEC);
    if (read_trailer(partition, index, err))
        return true;
    trace_partition_close(partition);
    return false;
}

bool trace_partition_read(const struct trace_partition *partition, size_t block, int64_t *values, uint64_t *nulls,
                          struct error *err)
{
    const struct trace_block_entry *entry = &partition->blocks[block];
    uint8_t bytes[TRACE_BLOCK_BYTES];
    if (!file_read_at(partition->descriptor, bytes, entry->bytes, entry->offset, partition->path, err))
        return false;
    if (checksum_bytes(bytes, entry->bytes, 0) != entry->checksum ||
        !trace_block_decode(&partition->domains->tables[entry->table], bytes, entry->bytes, entry->rows, values, nulls))
        return error_damaged(err, "%s is damaged: block %zu fails its checks", partition->path, block);
    return true;
}

void trace_partition_close(struct trace_partition *partition)
{
    if (partition->descriptor >= 0)
        close(partition->descriptor);
    trace_domains_destroy(partition->domains);
    free(partition->blocks);
    free(partition->path);
}
