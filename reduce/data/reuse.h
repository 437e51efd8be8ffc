/* Measures the `struct reuse` of miss groups, at a few misses of each that are spread over its cycles. */
#ifndef REDUCE_DATA_REUSE_H
#define REDUCE_DATA_REUSE_H

#include "reduce/data/miss_groups.h"

struct reuse_sampler;

/* All the arguments must outlive it. */
struct reuse_sampler *reuse_sampler_create(struct analysis *analysis, const struct miss_groups *groups,
                                           const struct line_tracker *lines);
void reuse_sampler_destroy(struct reuse_sampler *sampler);
/* For each of a group's accesses that miss, in order, before `lines` has it. */
void reuse_sampler_offer(struct reuse_sampler *sampler, size_t group, const struct data_access *access);
struct reuse reuse_sampler_result(const struct reuse_sampler *sampler, size_t group);

#endif
