/* A dropped part leaves a gap. When the gaps have grown, the later parts slide down over them, so one temporary file
 * serves both to hold what may be wanted and, in the end, as the recording. */
#include "common/checksum.h"
#include "common/file.h"
#include "sim/recording/part_file.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1, TOLERATED_GAP_BYTES = 16 << 20 };

void part_file_fail(struct part_file *file, const struct error *err)
{
    if (file->failed)
        return;
    file->failed = true;
    file->error = *err;
    file->count = 0;
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    unlink(file->temporary);
}

void part_file_exceed(struct part_file *file, const char *what, uint64_t limit)
{
    struct error err;
    error_format(&err, ERROR_INPUT, 0, "cannot write %s: a recording holds at most %" PRIu64 " %s", file->path, limit,
                 what);
    part_file_fail(file, &err);
}

static void fail_to_write(struct part_file *file)
{
    struct error err;
    error_format(&err, ERROR_IO, errno, "cannot write %s", file->path);
    part_file_fail(file, &err);
}

static void write_at_end(struct part_file *file, const void *data, size_t bytes)
{
    struct error err;
    if (file->failed)
        return;
    if (lseek(file->descriptor, (off_t)file->end, SEEK_SET) < 0)
        fail_to_write(file);
    else if (!file_write_all(file->descriptor, data, bytes, file->path, &err))
        part_file_fail(file, &err);
    file->end += bytes;
}

bool part_file_create(struct part_file *file, const char *path, struct error *err)
{
    *file = (struct part_file){.descriptor = -1, .path = xstrdup(path), .compressor = ZSTD_createCCtx()};
    if (!file->compressor)
        alloc_fail();
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, "cannot write %s: it is there already, and is not a regular file", path);
    file->temporary = file_temporary_name(path);
    file->descriptor = open(file->temporary, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        fail_to_write(file);
    struct file_header header = {RECORDING_MAGIC, RECORDING_VERSION, ~(uint32_t)RECORDING_VERSION};
    write_at_end(file, &header, sizeof header);
    *err = file->error;
    return !file->failed;
}

static void write_part(struct part_file *file, struct part *part, struct bytes *sections, size_t count)
{
    size_t total = 0;
    file->stored.count = 0;
    for (size_t i = 0; i < count; i++) {
        if ((total += sections[i].count) > RECORDING_LIMIT_SECTION_BYTES)
            part_file_exceed(file, "bytes in one part, such as its code or its map", RECORDING_LIMIT_SECTION_BYTES);
        size_t room = ZSTD_compressBound(sections[i].count), bytes = 0;
        if (!file->failed)
            bytes = ZSTD_compressCCtx(file->compressor, bytes_room(&file->stored, room), room, sections[i].data,
                                      sections[i].count, COMPRESSION_LEVEL);
        if (ZSTD_isError(bytes))
            alloc_fail();
        file->stored.count += bytes;
        sections[i].count = 0;
    }
    part->offset = file->end;
    part->bytes = file->stored.count;
    part->checksum = checksum_bytes(file->stored.data, part->bytes, 0);
    write_at_end(file, file->stored.data, part->bytes);
}

void part_file_append(struct part_file *file, struct part part, struct bytes *sections, size_t count)
{
    if (file->count == RECORDING_LIMIT_PARTS)
        part_file_exceed(file, "parts", RECORDING_LIMIT_PARTS);
    write_part(file, &part, sections, count);
    if (file->failed)
        return;
    ARRAY_RESERVE(file->parts, file->capacity, file->count + 1);
    file->parts[file->count++] = part;
    file->live_bytes += part.bytes;
}

void part_file_append_json(struct part_file *file, enum part_kind kind, const json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT);
    if (!text)
        alloc_fail();
    struct bytes bytes = {(uint8_t *)text, strlen(text), 0};
    if (bytes.count > JSON_LIMIT_BYTES)
        part_file_exceed(file, "bytes of description", JSON_LIMIT_BYTES);
    part_file_append(file, (struct part){.kind = kind}, &bytes, 1);
    free(text);
}

static void close_gaps(struct part_file *file)
{
    struct error err;
    file->end = sizeof(struct file_header);
    file->stored.count = 0;
    for (size_t i = 0; i < file->count; i++) {
        struct part *part = &file->parts[i];
        uint64_t from = part->offset;
        part->offset = file->end;
        if (from == file->end)
            file->end += part->bytes;
        else if (file_read_at(file->descriptor, bytes_room(&file->stored, part->bytes), part->bytes, from, file->path,
                              &err))
            write_at_end(file, file->stored.data, part->bytes);
        else
            part_file_fail(file, &err);
    }
    if (!file->failed && ftruncate(file->descriptor, (off_t)file->end) != 0)
        fail_to_write(file);
}

void part_file_drop(struct part_file *file, bool (*drops)(const void *context, const struct part *part),
                    const void *context)
{
    size_t count = 0;
    for (size_t i = 0; i < file->count; i++) {
        if (drops(context, &file->parts[i])) {
            file->live_bytes -= file->parts[i].bytes;
            file->has_dropped = true;
        } else {
            file->parts[count++] = file->parts[i];
        }
    }
    file->count = count;
    if (file->end > file->live_bytes + file->live_bytes / 3 + TOLERATED_GAP_BYTES)
        close_gaps(file);
}

struct kept_chunks {
    uint32_t thread;
    const struct ranges *positions;
};

static bool is_other_chunk(const void *context, const struct part *part)
{
    const struct kept_chunks *kept = context;
    return part->kind == PART_CHUNK && part->thread == kept->thread && !ranges_touch(kept->positions, part->positions);
}

void part_file_keep_chunks(struct part_file *file, uint32_t thread, const struct ranges *positions)
{
    part_file_drop(file, is_other_chunk, &(struct kept_chunks){thread, positions});
}

bool part_file_commit(struct part_file *file, struct bytes *index, struct error *err)
{
    struct part part = {.kind = PART_INDEX};
    close_gaps(file);
    write_part(file, &part, index, 1);
    struct file_footer footer = {part.offset, part.checksum, RECORDING_END_MAGIC};
    write_at_end(file, &footer, sizeof footer);
    int descriptor = file->descriptor;
    file->descriptor = -1;
    if (descriptor >= 0 && close(descriptor) != 0)
        fail_to_write(file);
    *err = file->error;
    return !file->failed && file_commit(file->temporary, file->path, err);
}
