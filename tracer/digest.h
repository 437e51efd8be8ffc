/* A file's size and checksum, as a trace's description and MFIR's manifest list them. */
#ifndef TRACER_DIGEST_H
#define TRACER_DIGEST_H

#include "common/json.h"

/* The checksum is XXH3-64, chained over pieces of 256 KiB. */
struct digest {
    uint64_t bytes, checksum;
};

static inline bool digest_equal(struct digest a, struct digest b)
{
    return a.bytes == b.bytes && a.checksum == b.checksum;
}

struct digest digest_of_bytes(const void *data, size_t bytes);
/* `path` is for errors. */
bool digest_of_descriptor(int descriptor, const char *path, struct digest *digest, struct error *err);
bool digest_of_file(const char *path, struct digest *digest, struct error *err);

/* {"file": name, "bytes": ..., "checksum": ...}; without "file" if `name` is null. */
json_t *digest_to_json(struct digest digest, const char *name);
/* What is not such an object gives a digest that no file has. */
struct digest digest_from_json(const json_t *entry);

/* Opens a stored file that must have the digest's size. If it is missing or has another, the result is -1 and the error
 * is ERROR_DAMAGED; the host's own trouble is ERROR_IO. */
int digest_open(const char *path, struct digest expected, struct error *err);
/* Reads all of a stored file. It is ERROR_DAMAGED unless it has the digest. */
bool digest_verify(int descriptor, const char *path, struct digest expected, struct error *err);
/* Opens each file of a JSON array of digests, and with `whole` verifies it. */
bool digest_check_files(const char *directory, const json_t *entries, bool whole, struct error *err);

#endif
