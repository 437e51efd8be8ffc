/* The tables that SQL can name. A view is read in place; any other table is small, and is copied into the database. */
#ifndef REDUCE_SQL_CATALOG_H
#define REDUCE_SQL_CATALOG_H

#include "reduce/sql/declare.h"

/* Gives the database the table of that name. The error suggests a near name. */
bool catalog_provide(sqlite3 *database, struct runs *runs, const char *name, struct error *err);

#endif
