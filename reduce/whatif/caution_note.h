/* The cautions of a table of predictions, in words. */
#ifndef REDUCE_WHATIF_CAUTION_NOTE_H
#define REDUCE_WHATIF_CAUTION_NOTE_H

#include "reduce/table.h"

/* If `row` is the first with its value in the column "caution": that caution in words, and the numbers of the rows
 * among the first `rows` that share it. Else null. The caller frees it. */
char *caution_note(const struct table *predictions, size_t rows, size_t row);

#endif
