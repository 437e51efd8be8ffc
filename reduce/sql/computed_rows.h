/* The rows of a small table that is computed whole for a run, when the query first comes to that run. */
#ifndef REDUCE_SQL_COMPUTED_ROWS_H
#define REDUCE_SQL_COMPUTED_ROWS_H

#include "reduce/sql/sql_table.h"

struct computed_table {
    const char *name;
    const struct table_column *columns;
    size_t column_count;
    /* Fills the empty `table` for a run whose windows are listed. A failure is left in `runs`. */
    bool (*fill)(const struct computed_table *computed, struct runs *runs, struct run *run, struct table *table);
    const void *detail; /* for the two functions */
    /* Optional, for a table that lies within one region of a run: that region, or 0 after a failure. */
    int64_t (*region)(const struct computed_table *computed, struct runs *runs, struct run *run);
};

/* Makes them the table's rows. */
void computed_rows_attach(struct sql_table *table, struct computed_table computed);

#endif
