#include "tracer/digest.h"
#include "common/checksum.h"
#include "common/file.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_BYTES = 256 << 10 };

static size_t piece_bytes(uint64_t left)
{
    return left < PIECE_BYTES ? left : PIECE_BYTES;
}

struct digest digest_of_bytes(const void *data, size_t bytes)
{
    struct digest digest = {.bytes = bytes};
    for (size_t at = 0; at < bytes; at += PIECE_BYTES)
        digest.checksum = checksum_bytes((const char *)data + at, piece_bytes(bytes - at), digest.checksum);
    return digest;
}

bool digest_of_descriptor(int descriptor, const char *path, struct digest *digest, struct error *err)
{
    struct stat status;
    char *piece = fstat(descriptor, &status) == 0 ? malloc(PIECE_BYTES) : NULL;
    if (!piece)
        return error_system(err, ERROR_IO, errno, "cannot read %s", path);
    *digest = (struct digest){.bytes = (uint64_t)status.st_size};
    bool ok = true;
    for (uint64_t at = 0; ok && at < digest->bytes; at += PIECE_BYTES) {
        size_t bytes = piece_bytes(digest->bytes - at);
        if ((ok = file_read_at(descriptor, piece, bytes, at, path, err)))
            digest->checksum = checksum_bytes(piece, bytes, digest->checksum);
    }
    free(piece);
    return ok;
}

bool digest_of_file(const char *path, struct digest *digest, struct error *err)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_system(err, ERROR_IO, errno, "cannot read %s", path);
    bool ok = digest_of_descriptor(descriptor, path, digest, err);
    close(descriptor);
    return ok;
}

json_t *digest_to_json(struct digest digest, const char *name)
{
    return json_pack("{ss* sI so}", "file", name, "bytes", (json_int_t)digest.bytes, "checksum",
                     json_sprintf("%016" PRIx64, digest.checksum));
}

struct digest digest_from_json(const json_t *entry)
{
    const char *digits = json_get_text(entry, "checksum", "");
    bool well_formed = strlen(digits) == 16 && strspn(digits, "0123456789abcdef") == 16;
    return (struct digest){(uint64_t)json_get_integer(entry, "bytes", -1),
                           well_formed ? strtoull(digits, NULL, 16) : UINT64_MAX};
}

int digest_open(const char *path, struct digest expected, struct error *err)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        error_format(err, errno == ENOENT || errno == ENOTDIR ? ERROR_DAMAGED : ERROR_IO, errno, "cannot read %s",
                     path);
    else if ((uint64_t)status.st_size != expected.bytes)
        error_format(err, ERROR_DAMAGED, 0, "%s is damaged: it has %" PRId64 " bytes, and was stored with %" PRId64,
                     path, (int64_t)status.st_size, (int64_t)expected.bytes);
    else
        return descriptor;
    if (descriptor >= 0)
        close(descriptor);
    return -1;
}

bool digest_verify(int descriptor, const char *path, struct digest expected, struct error *err)
{
    struct digest found;
    return digest_of_descriptor(descriptor, path, &found, err) &&
           (digest_equal(found, expected) || error_damaged(err, "%s is damaged: it fails its checksum", path));
}

bool digest_check_files(const char *directory, const json_t *entries, bool whole, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        char *path = path_join(directory, json_get_text(entry, "file", ""));
        int descriptor = digest_open(path, digest_from_json(entry), err);
        ok = descriptor >= 0 && (!whole || digest_verify(descriptor, path, digest_from_json(entry), err));
        if (descriptor >= 0)
            close(descriptor);
        free(path);
    }
    return ok;
}
