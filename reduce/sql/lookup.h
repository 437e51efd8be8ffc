/* Hash indexes for identifiers that a relation holds in no useful order, such as the tenants of cache lines. A column
 * gets one once it has been searched often, for as long as the memory set aside for them lasts. */
#ifndef REDUCE_SQL_LOOKUP_H
#define REDUCE_SQL_LOOKUP_H

#include "compiler/mfir/reader.h"

struct lookups;
struct lookup;

struct lookups *lookups_create(struct mfir *mfir);
void lookups_destroy(struct lookups *lookups);
/* Counts one search of the column. Null while the column has no index. */
const struct lookup *lookups_use(struct lookups *lookups, int relation, int column);

/* The rows that may hold `value`, in rising order: start with `after` MFIR_NULL, and stop at MFIR_NULL. */
int64_t lookup_next(const struct lookup *lookup, int64_t value, int64_t after);

#endif
