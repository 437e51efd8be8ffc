/* The SQL function happens_before([BENCHMARK, MACHINE,] [REGION,] A, B): whether a path of edges leads from one event
 * to another. A campaign needs the first two, and a run with regions the third. It is null if any argument is. */
#ifndef REDUCE_SQL_HAPPENS_BEFORE_H
#define REDUCE_SQL_HAPPENS_BEFORE_H

#include "reduce/sql/runs.h"
#include <sqlite3.h>

/* `runs` must outlive the database. After a failure, SQLite has the error. */
bool happens_before_register(sqlite3 *database, struct runs *runs);

#endif
