/* A block: a batch of one table's rows, turned into columns and narrowed. docs/tracer.md has the format. */
#ifndef TRACER_BLOCK_H
#define TRACER_BLOCK_H

#include "tracer/domain.h"
#include <stddef.h>

/* A batch stays in the second-level cache while it is turned. */
enum { TRACE_BATCH_WORDS = 8192, TRACE_BLOCK_ROWS = TRACE_BATCH_WORDS / ROW_HEADER };
enum { TRACE_BLOCK_BYTES = TRACE_BATCH_WORDS * 8 + TRACE_MAX_FIELDS * 9 };

/* Returns the size of the block, at most TRACE_BLOCK_BYTES. */
size_t trace_block_encode(const struct trace_table *table, const uint64_t *rows, size_t count, uint8_t *block);
/* Column c goes to values[c * count ...], TRACE_BATCH_WORDS in all, except that those which are null throughout only
 * get their bit in `nulls` (the header's are written too). False if the block does not fit the table. */
bool trace_block_decode(const struct trace_table *table, const uint8_t *block, size_t bytes, size_t count,
                        int64_t *values, uint64_t *nulls);

#endif
