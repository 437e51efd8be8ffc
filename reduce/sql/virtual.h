/* Views as SQLite's virtual tables. */
#ifndef REDUCE_SQL_VIRTUAL_H
#define REDUCE_SQL_VIRTUAL_H

#include "reduce/sql/declare.h"

/* Adds the columns that the view has in any run: none if no run has it. False if a run cannot be opened. */
bool virtual_declare(struct runs *runs, const char *name, struct declaration *declaration);
/* Makes the view a table of the database, which takes over the declaration. */
bool virtual_register(sqlite3 *database, struct runs *runs, const char *name, struct declaration declaration);

#endif
