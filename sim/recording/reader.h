/* An open recording, for the files of this folder. */
#ifndef SIM_RECORDING_READER_H
#define SIM_RECORDING_READER_H

#include "sim/recording/blocks.h"
#include "sim/recording/index.h"
#include "sim/recording/recording.h"

struct recording {
    struct part_file file;
    struct recording_index index;
    struct part *chunks; /* by thread, then by position */
    size_t chunk_count;
    struct recorded_range *spans; /* of all threads */
    struct block_table blocks;
    struct bytes map;
    json_t *notes;
    char digest[33];
};

/* The first part of a kind, or null. */
const struct part *recording_part(const struct recording *recording, enum part_kind kind);
/* The value of a part that is JSON text. */
json_t *recording_read_json(struct recording *recording, const struct part *part, struct error *err);
/* Is false, with an error that says what the recording has instead. */
bool recording_lacks(const struct recording *recording, uint32_t thread, uint64_t position, struct error *err);

#endif
