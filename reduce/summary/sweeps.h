/* A summary's table with a column for each swept setting, so that a plot needs no parsing of machines' names. */
#ifndef REDUCE_SUMMARY_SWEEPS_H
#define REDUCE_SUMMARY_SWEEPS_H

#include "reduce/summary/results.h"

/* A copy of a table whose rows start with benchmark and machine, with those columns after its own. A row of no one
 * benchmark, such as a mean, has the values on which all of its machine's runs agree. */
struct table *sweeps_join(const struct table *table, const struct results *results);

#endif
