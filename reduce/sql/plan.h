/* What SQLite's planner is told of a view, and the constraints that it hands over for a search. */
#ifndef REDUCE_SQL_PLAN_H
#define REDUCE_SQL_PLAN_H

#include "reduce/sql/cursor.h"
#include "reduce/sql/declare.h"

/* Answers xBestIndex, and leaves the plan in `info->idxStr`. */
int plan_make(const struct runs *runs, const struct declaration *declaration, sqlite3_index_info *info);
/* For xFilter: appends at most MAX_CONSTRAINTS constraints on the table's columns, whose texts the caller frees. False
 * if no row can meet them. */
bool plan_bind(const char *plan, int count, sqlite3_value **values, struct constraint *constraints,
               size_t *constraint_count);

#endif
