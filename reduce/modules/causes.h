/* The whole window's critical path, summed. */
#ifndef REDUCE_MODULES_CAUSES_H
#define REDUCE_MODULES_CAUSES_H

#include "reduce/modules/path.h"

/* The key is an address and a cause; the one counter is cycles. */
const struct tally *critical_path(struct analysis *analysis);
void critical_path_by_cause(struct analysis *analysis, int64_t cycles[CAUSE_COUNT]);

/* The change in cycles from `before` to `after`, by cause and function. The caller destroys it. */
struct table *causes_difference(struct analysis *before, struct analysis *after, struct error *err);

#endif
