/* Read-only SQL over the relations and the modules' tables of one run, or of a campaign's runs. */
#ifndef REDUCE_SQL_QUERY_H
#define REDUCE_SQL_QUERY_H

#include "reduce/table.h"

/* The names are null for a run that is queried alone. */
struct query_run {
    const char *directory, *benchmark, *machine;
};

struct query;

/* Prepares one statement. There is at least one run; all are compiled, and outlive the query. */
struct query *query_open(const struct query_run *runs, size_t run_count, const char *sql, struct error *err);
/* The next rows, up to `limit`; null after an error. The last part sets `*last` and holds the notes. */
struct table *query_next(struct query *query, size_t limit, bool *last, struct error *err);
void query_close(struct query *query);

#endif
