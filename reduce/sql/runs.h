/* The runs that a query spans. A window is one MFIR: that of a plain run, or of one of a run's regions. A run is not
 * touched until a table asks for it, and only a few windows are open at a time, so memory does not grow with a
 * campaign. */
#ifndef REDUCE_SQL_RUNS_H
#define REDUCE_SQL_RUNS_H

#include "reduce/analysis/run_view.h"
#include "reduce/sql/query.h"
#include "reduce/sql/run_graph.h"

struct window {
    struct run *run;
    const char *directory;
    int64_t region;                    /* 1 for a plain run */
    double weight;                     /* the factor by which its counts enter those of the modules' tables */
    const struct run_region *of_whole; /* null unless it is part of a weighted whole */
    struct run_graph *graph;           /* null while it is closed */
    size_t users;
    uint64_t used;
};

struct run {
    const struct query_run *given;
    bool whole;            /* the weighted whole of a run with regions */
    struct run_view *view; /* this and the windows come from runs_list_windows; null for a plain run */
    struct window *windows;
    size_t window_count;
};

struct runs {
    struct run *at;
    size_t count;
    size_t key_columns; /* every table starts with this many of benchmark and machine: 2 in a campaign, else 0 */
    bool any_whole;
    struct window **open;
    size_t open_count;
    uint64_t clock;
    struct table *notes;
    bool failed; /* sticky, as MFIR's errors are */
    struct error err;
};

extern const char *const run_key_names[2];

static inline const char *run_key(const struct run *run, size_t key)
{
    return key ? run->given->machine : run->given->benchmark;
}

/* Borrows the list. */
void runs_init(struct runs *runs, const struct query_run *list, size_t count);
void runs_release(struct runs *runs);
/* False after a failure. */
bool runs_list_windows(struct runs *runs, struct run *run);
/* The graph stays open until runs_leave. Null after a failure. */
struct run_graph *runs_enter(struct runs *runs, struct window *window);
void runs_leave(struct window *window);
/* Fails the query with an error of that run, unless it has failed already. Returns false. */
bool runs_fail(struct runs *runs, const struct run *run, const struct error *err);
/* False if a run could not be opened, or a read has met damage. */
bool runs_status(struct runs *runs, struct error *err);
/* Adds the notes of one run's table that are new. */
void runs_note(struct runs *runs, const struct run *run, const struct table *table);

#endif
