/* What SQLite's planner is told of a table, and the constraints that it hands over for a search. */
#ifndef REDUCE_SQL_PLAN_H
#define REDUCE_SQL_PLAN_H

#include "reduce/sql/run_filter.h"
#include "reduce/sql/sql_table.h"

struct bound_plan {
    struct constraint constraints[MAX_CONSTRAINTS]; /* on the table's columns; it owns their texts */
    struct key_test key_tests[MAX_CONSTRAINTS];     /* their texts are SQLite's, and last only for xFilter */
    size_t constraint_count, key_test_count;
};

/* Answers xBestIndex, leaves the plan in `info->idxStr`, and adds to the table's `use`. */
int plan_make(struct sql_table *table, sqlite3_index_info *info);
/* For xFilter, into a zeroed or released `bound`. False if no row can meet the constraints, or the query has failed. */
bool plan_bind(const struct sql_table *table, const char *plan, int count, sqlite3_value **values,
               struct bound_plan *bound);
void bound_plan_release(struct bound_plan *bound);

#endif
