/* The runs that a query spans. Only a few are open at a time, so memory does not grow with a campaign. */
#ifndef REDUCE_SQL_RUNS_H
#define REDUCE_SQL_RUNS_H

#include "reduce/sql/query.h"
#include "reduce/sql/run_graph.h"

struct open_run {
    struct run_graph *graph; /* null while it is closed */
    size_t users;
    uint64_t used;
    bool noted;
};

struct runs {
    const struct query_run *list;
    struct open_run *open;
    size_t count, open_count;
    size_t key_columns; /* every table starts with this many of benchmark and machine: 2 in a campaign, else 0 */
    uint64_t clock;
    struct table *notes;
    bool failed; /* sticky, as MFIR's errors are */
    struct error err;
};

extern const char *const run_key_names[2];

static inline const char *run_key(const struct runs *runs, size_t run, size_t key)
{
    return key ? runs->list[run].machine : runs->list[run].benchmark;
}

/* Borrows the list. */
void runs_init(struct runs *runs, const struct query_run *list, size_t count);
void runs_release(struct runs *runs);
/* The graph stays open until runs_leave. Null after a failure. */
struct run_graph *runs_enter(struct runs *runs, size_t run);
void runs_leave(struct runs *runs, size_t run);
/* False if a run could not be opened, or a read has met damage. */
bool runs_status(struct runs *runs, struct error *err);
/* Adds the notes of one run's table that are new. */
void runs_note(struct runs *runs, size_t run, const struct table *table);

#endif
