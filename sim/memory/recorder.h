/* Writes the `cache` and `dram` domains. A request or line is written whole when it ends, with the cycles of its past,
 * so that the edges of the window need no special care. */
#ifndef SIM_MEMORY_RECORDER_H
#define SIM_MEMORY_RECORDER_H

#include "sim/memory/cache.h"

struct recorder;

/* Whether the program may have used an address before the caches saw any access. A cold miss there is a cold start. */
typedef bool skipped_test(const void *context, uint64_t address);
/* Before hierarchy_trace_begin. The test is used until the hierarchy is destroyed. If it rests on what is `known`
 * of the program, such a miss in a cache that has since filled is one of capacity: warming would not have spared it. */
void hierarchy_trace_skipped(struct hierarchy *hierarchy, skipped_test *test, const void *context, bool known);

void recorder_destroy(struct recorder *recorder);
/* A line is used without a request: a hit, also that of a write-back, or any access of a cache that is being warmed.
 * Misses are classed by this history (sim/memory/miss_class.h). */
void recorder_use_line(struct recorder *recorder, enum level level, uint64_t line);
/* The request can no longer be withdrawn: it gets its flow, its parent, its evictor and its class. */
void recorder_begin_request(struct recorder *recorder, struct request *request);
void recorder_end_request(struct recorder *recorder, const struct request *request, uint64_t cycle);
/* Before `fill` replaces what `slot` holds. */
void recorder_fill(struct recorder *recorder, const struct cache *cache, uint32_t slot, const struct request *fill,
                   uint64_t cycle);

#endif
