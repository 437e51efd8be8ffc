/* One partition's rows, into one shard. */
#ifndef COMPILER_TRANSLATE_H
#define COMPILER_TRANSLATE_H

#include "tracer/partition.h"

/* Writes shard number `index` and returns its entry for the manifest. */
json_t *translate_partition(const struct trace_partition *partition, const char *mfir_directory, uint64_t index,
                            struct error *err);

#endif
