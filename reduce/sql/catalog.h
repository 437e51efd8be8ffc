/* The tables that one statement has named. */
#ifndef REDUCE_SQL_CATALOG_H
#define REDUCE_SQL_CATALOG_H

#include "reduce/sql/schema.h"
#include "reduce/sql/word_checks.h"

/* Start with the first two members. It must stay in place, and outlive the database. */
struct catalog {
    struct runs *runs;
    struct schema_scope scope;
    struct sql_table *tables;
    struct word_checks checks;
};

/* Gives the database the table of that name. The error suggests a near name. */
bool catalog_provide(struct catalog *catalog, sqlite3 *database, const char *name, struct error *err);
void catalog_release(struct catalog *catalog);
/* Null if the statement has not named it. */
const struct sql_table *catalog_find(const struct catalog *catalog, const char *name);
/* As `*` does. */
bool catalog_uses_every_column(const struct sql_table *table);
/* After the statement has run: adds a note for each word that matched nothing, and each way in which it may have mixed
 * regions. `aggregates` says whether it counts or adds up rows. */
void catalog_warn(struct catalog *catalog, bool aggregates, struct table *warnings);

#endif
