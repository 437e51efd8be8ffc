/* Which tables there are, and their columns. */
#ifndef REDUCE_SQL_SCHEMA_H
#define REDUCE_SQL_SCHEMA_H

#include "reduce/sql/computed_rows.h"

/* The columns that a table has only when a statement needs them. */
struct schema_scope {
    /* Those that the runs' own events add to `events`. Only opening every run can tell them. */
    bool own_events;
    /* `region` and `weight` of plain runs. They would otherwise take the place of a statement's own aliases. */
    bool regions;
};

/* Gives the table that has its name and runs its declaration and its source of rows. The error suggests a near name. */
bool schema_define(struct sql_table *table, struct schema_scope scope, struct error *err);

#endif
