/* For the modules that present the chain. */
#ifndef REDUCE_MODULES_CHAIN_H
#define REDUCE_MODULES_CHAIN_H

#include "reduce/analysis/analysis.h"

/* Notes in `table` if a hop of `chain` is on a wrong path that is inferred. */
void chain_note_wrong_path(const struct analysis *analysis, const struct table *chain, struct table *table);

#endif
