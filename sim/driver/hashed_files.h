/* The hashes of input files, each with the stamp that the file had before it was read. */
#ifndef SIM_DRIVER_HASHED_FILES_H
#define SIM_DRIVER_HASHED_FILES_H

#include "common/json.h"

enum input_kind {
    INPUT_PLAIN,
    INPUT_CHAMPSIM,
    INPUT_RECORDING,
    INPUT_STAGED, /* for the guest's directory, where names count too */
    INPUT_KIND_COUNT,
};

struct hashed_file {
    char *path;
    enum input_kind kind;
    json_t *hash;
    uint64_t stamp;
    uint64_t staged_bytes; /* of INPUT_STAGED */
};

/* Zero-initialised, it is empty. */
struct hashed_files {
    struct hashed_file *files;
    size_t count, capacity;
    json_t *numbers; /* indices into `files`, by kind and path */
    json_t *assumed; /* what hashed_files_export gave in another process */
};

void hashed_files_release(struct hashed_files *set);
/* Hashes the file, unless that is done or an assumed hash has its present stamp. It lasts until the next call. */
const struct hashed_file *hashed_files_get(struct hashed_files *set, const char *path, enum input_kind kind,
                                           struct error *err);

/* Each of these acts on the hashed files whose paths are strings anywhere in `names`. */
json_t *hashed_files_export(const struct hashed_files *set, const json_t *names);
/* Before their use: one that has been touched is hashed again, and is an error only if its hash differs. */
bool hashed_files_refresh(struct hashed_files *set, const json_t *names, struct error *err);
/* After their use: one that has been touched is an error. Null `names` stand for all. */
bool hashed_files_verify(const struct hashed_files *set, const json_t *names, struct error *err);

#endif
