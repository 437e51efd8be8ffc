/* Each machine against the baseline. */
#ifndef REDUCE_SUMMARY_SPEEDUP_H
#define REDUCE_SUMMARY_SPEEDUP_H

#include "reduce/summary/results.h"
#include "reduce/table.h"

/* A row for each run, then two means for each machine over the benchmarks that have a speedup on every machine.
 * Notes say what was left out, and which machines cannot be told apart. */
struct table *speedup_table(const struct results *results);
/* The same figures with a column for each machine, for people. */
struct table *speedup_grid(const struct results *results, const struct table *speedups);
/* Whether the `benchmark` column uses this name for a mean. */
bool speedup_is_mean_name(const char *name);

#endif
