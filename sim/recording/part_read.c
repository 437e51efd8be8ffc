#include "common/checksum.h"
#include "common/file.h"
#include "sim/recording/part_file.h"
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

static const char *const part_names[] = {
    [PART_CHUNK] = "a chunk of instructions",
    [PART_ALLOCATIONS] = "a list of allocations",
    [PART_TURNS] = "a list of the threads' turns",
    [PART_BLOCKS] = "the code",
    [PART_STACKS] = "the list of call stacks",
    [PART_MAP] = "the program map",
    [PART_NOTES] = "the description",
    [PART_REGIONS] = "the list of regions",
    [PART_INDEX] = "the index",
};

bool part_file_damaged(const struct part_file *file, const struct part *part, const char *cause, struct error *err)
{
    if (part->kind == PART_CHUNK)
        return error_damaged(err,
                             "%s is damaged: the chunk at byte %" PRIu64 ", with instructions %" PRIu64 " to %" PRIu64
                             " of thread %" PRIu32 ", %s",
                             file->path, part->offset, part->positions.start, part->positions.end - 1, part->thread,
                             cause);
    return error_damaged(err, "%s is damaged: %s at byte %" PRIu64 " %s", file->path, part_names[part->kind],
                         part->offset, cause);
}

bool part_file_malformed(const struct part_file *file, const struct part *part, struct error *err)
{
    return part_file_damaged(file, part, "is malformed", err);
}

/* Only these three grow with the program. */
static uint64_t section_limit(enum part_kind kind)
{
    return kind == PART_BLOCKS || kind == PART_MAP || kind == PART_INDEX ? RECORDING_LIMIT_SECTION_BYTES
                                                                         : JSON_LIMIT_BYTES;
}

static bool read_section(struct part_file *file, enum part_kind kind, struct parser *parser, struct bytes *section)
{
    size_t stored_bytes = ZSTD_findFrameCompressedSize(parser->at, parser_left(parser));
    const uint8_t *stored = ZSTD_isError(stored_bytes) ? NULL : parser_take(parser, stored_bytes);
    uint64_t bytes = stored ? ZSTD_getFrameContentSize(stored, stored_bytes) : UINT64_MAX;
    /* No block of zstd's is below 4 bytes, or gives more than ZSTD_BLOCKSIZE_MAX. */
    if (bytes > section_limit(kind) || bytes > stored_bytes / 4 * ZSTD_BLOCKSIZE_MAX)
        return false;
    section->count = 0;
    uint8_t *data = bytes_room(section, bytes + SECTION_PADDING);
    if (ZSTD_decompressDCtx(file->decompressor, data, bytes, stored, stored_bytes) != bytes)
        return false;
    memset(data + bytes, 0, SECTION_PADDING);
    section->count = bytes;
    return true;
}

bool part_file_read(struct part_file *file, const struct part *part, struct bytes *sections, size_t count,
                    struct error *err)
{
    if (!file->decompressor && !(file->decompressor = ZSTD_createDCtx()))
        alloc_fail();
    if (part->bytes > ZSTD_COMPRESSBOUND((size_t)RECORDING_LIMIT_SECTION_BYTES))
        return part_file_damaged(file, part, "is too large", err);
    file->stored.count = 0;
    uint8_t *stored = bytes_room(&file->stored, part->bytes);
    if (!file_read_at(file->descriptor, stored, part->bytes, part->offset, file->path, err))
        return false;
    if (checksum_bytes(stored, part->bytes, 0) != part->checksum)
        return part_file_damaged(file, part, "fails its checksum", err);
    struct parser parser = {stored, stored + part->bytes, false};
    for (size_t i = 0; i < count; i++)
        if (!read_section(file, part->kind, &parser, &sections[i]))
            return part_file_malformed(file, part, err);
    return true;
}

void part_file_release(struct part_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    free(file->parts);
    bytes_release(&file->stored, 1);
    ZSTD_freeDCtx(file->decompressor);
    ZSTD_freeCCtx(file->compressor);
}
