/* The strings of a statement, against the columns that they are compared with.
 *
 * Addresses are printed in hexadecimal, and quoted in JSON, so people write pc = '0x10d7a'. To SQLite that is text,
 * which no number equals. Where the column is plain to see, the quotes are taken off; elsewhere the query is refused,
 * or warned about if text may be what it means. */
#ifndef REDUCE_SQL_LITERALS_H
#define REDUCE_SQL_LITERALS_H

#include "reduce/sql/catalog.h"

/* The statement has been prepared on the catalog's tables. Adds the catalog's word checks, and notes to `warnings`.
 * Returns the statement to run, whose tokens keep their places, for the caller to free; null after an error. */
char *literals_resolve(const char *sql, struct catalog *catalog, struct table *warnings, struct error *err);

#endif
