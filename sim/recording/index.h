/* The index: what is known of the run and its threads, and the list of the file's parts. */
#ifndef SIM_RECORDING_INDEX_H
#define SIM_RECORDING_INDEX_H

#include "sim/recording/part_file.h"
#include "sim/recording/recording.h"

struct recording_index {
    struct recording_info info;      /* less the spans, the busiest thread and the notes, which follow from the parts */
    struct recorded_thread *threads; /* by number; `info` points to them too */
    uint64_t instructions;           /* of all threads */
};

void index_store(const struct recording_index *index, const struct part_file *file, struct bytes *bytes);
/* Also gives the file its parts, which must fill it up to `end`. The caller frees the threads, also after a failure. */
bool index_load(struct recording_index *index, struct part_file *file, const struct bytes *bytes, uint64_t end);

#endif
