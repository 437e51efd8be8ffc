/* The summary's row for each run: what became of it, its usual counters, and their rates. */
#ifndef REDUCE_SUMMARY_RUNS_TABLE_H
#define REDUCE_SUMMARY_RUNS_TABLE_H

#include "reduce/summary/results.h"

struct table *runs_table(const struct results *results);

/* Null for FIELD_ABSENT. */
static inline struct cell cell_count(int64_t count)
{
    return count == FIELD_ABSENT ? cell_null() : cell_integer(count);
}

#endif
