/* The cautions of a table of predictions, in words. */
#ifndef REDUCE_ANALYSIS_DOUBTS_H
#define REDUCE_ANALYSIS_DOUBTS_H

#include "reduce/table.h"

/* If `row` is the first with its value in the column "caution": why it is in doubt, and the numbers of the rows among
 * the first `rows` that share it. Else null. The caller frees it. */
char *doubts_describe(const struct table *predictions, size_t rows, size_t row);

#endif
