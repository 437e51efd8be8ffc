/* Where an event is stored, and its id, which does not depend on where shards are cut. */
#ifndef REDUCE_SQL_EVENT_ID_H
#define REDUCE_SQL_EVENT_ID_H

#include "compiler/mfir/reader.h"

/* `row` is MFIR_NULL for an event that the trace does not hold. */
struct event {
    int relation, column;
    int64_t row;
};

#define NO_EVENT ((struct event){.row = MFIR_NULL})

/* In place of a stored column in a struct mfir_filter: the numbers of the rows. */
enum { FILTER_ROWS = -1 };

/* An id is the row x EVENT_CODES + a code for the relation and the column. */
enum { EVENT_CODES = 1000 };

int64_t event_code(int relation, int column);
/* MFIR_NULL for NO_EVENT. */
int64_t event_id(struct event event);
/* The rows of a relation whose event in `column` has an id from `low` to `high`. */
struct mfir_filter event_rows(int relation, int column, int64_t low, int64_t high);

#endif
