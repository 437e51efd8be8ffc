/* The parts of a recording's file: reading them, and writing and dropping them while the file is made. */
#ifndef SIM_RECORDING_PART_FILE_H
#define SIM_RECORDING_PART_FILE_H

#include "common/bytes.h"
#include "common/json.h"
#include "sim/recording/layout.h"
#include "sim/recording/ranges.h"

/* So many bytes after a section that was read are zero, for a decoder that checks its place only now and then. */
enum { SECTION_PADDING = 8 * BLOCK_LIMIT_ACCESSES + 8 };

struct part_file {
    int descriptor;
    char *path;
    struct part *parts; /* in the order of the file */
    size_t count, capacity;
    struct bytes stored;
    struct ZSTD_DCtx_s *decompressor;

    /* Only a file that is being made has the rest. After a failure, nothing more is written. */
    char *temporary;
    struct ZSTD_CCtx_s *compressor;
    uint64_t end, live_bytes;
    bool has_dropped, failed;
    struct error error;
};

/* Verifies a part, and gives its first `count` sections. */
bool part_file_read(struct part_file *file, const struct part *part, struct bytes *sections, size_t count,
                    struct error *err);
/* Is false, with an error that names the file, the part and the cause. */
bool part_file_damaged(const struct part_file *file, const struct part *part, const char *cause, struct error *err);
/* The same, for a part that has the right checksum and yet makes no sense. */
bool part_file_malformed(const struct part_file *file, const struct part *part, struct error *err);
/* Also removes a file that was not committed. */
void part_file_release(struct part_file *file);

bool part_file_create(struct part_file *file, const char *path, struct error *err);
/* `part` says what the sections are. They are empty afterwards. */
void part_file_append(struct part_file *file, struct part part, struct bytes *sections, size_t count);
void part_file_append_json(struct part_file *file, enum part_kind kind, const json_t *value);
/* Keeps the first error, and gives the disk back at once. */
void part_file_fail(struct part_file *file, const struct error *err);
void part_file_exceed(struct part_file *file, const char *what, uint64_t limit);
/* Drops the parts for which `drops` is true. Their space is soon used again. */
void part_file_drop(struct part_file *file, bool (*drops)(const void *context, const struct part *part),
                    const void *context);
/* Drops a thread's chunks that have none of those positions. */
void part_file_keep_chunks(struct part_file *file, uint32_t thread, const struct ranges *positions);
/* Adds the index and the footer, and gives the file its name. */
bool part_file_commit(struct part_file *file, struct bytes *index, struct error *err);

#endif
