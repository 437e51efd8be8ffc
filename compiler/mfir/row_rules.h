/* The invariants that some neighbouring rows can break by themselves. They are cheap enough to be tested on every
 * slice while a shard is written. */
#ifndef COMPILER_MFIR_ROW_RULES_H
#define COMPILER_MFIR_ROW_RULES_H

#include "compiler/mfir/schema.h"

/* At most SLICE_ROWS rows of a relation. */
struct row_span {
    int relation;
    const int64_t *const *columns; /* a column that is null in every row may be a null pointer */
    size_t first, count;
};

/* What the other invariants need to know of the rows that have passed. */
struct row_totals {
    int64_t slots;                                          /* dispatches and empty slots, in the window or not */
    int64_t first_seq, first_commit, last_seq, last_commit; /* of the retired instructions; null while there is none */
};

#define ROW_TOTALS_EMPTY ((struct row_totals){0, MFIR_NULL, MFIR_NULL, MFIR_NULL, MFIR_NULL})

/* Reads as "`column` `rule` `other`". */
struct row_violation {
    int column;
    const char *rule;
    int other; /* a column, or -1 */
};

/* The rows come after those in `totals`, and are added to it if they pass. The answer means nothing if a value is out
 * of its column's range. */
bool row_rules_hold(const struct row_span *span, struct row_totals *totals, struct row_violation *violation);
/* False if the rows of `next` cannot come after those of `totals`. */
bool row_totals_append(struct row_totals *totals, const struct row_totals *next);

json_t *row_totals_to_json(const struct row_totals *totals);
bool row_totals_from_json(struct row_totals *totals, const json_t *object);

#endif
