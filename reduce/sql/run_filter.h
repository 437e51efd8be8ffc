/* The runs that a search's constraints on benchmark and machine let through. All zero is a filter before first use. */
#ifndef REDUCE_SQL_RUN_FILTER_H
#define REDUCE_SQL_RUN_FILTER_H

#include "reduce/sql/cursor.h"
#include "reduce/sql/runs.h"

/* `text` is the right-hand side, such as a pattern. */
struct key_test {
    size_t key;
    bool (*passes)(const char *name, const char *text);
    const char *text;
};

struct run_filter {
    struct key_test tests[MAX_CONSTRAINTS]; /* it owns their texts */
    size_t test_count;
    size_t *passed, passed_count; /* places among the runs */
};

/* Chooses among the first `run_count` runs. A join repeats its tests for many rows, and that costs nothing. */
void run_filter_apply(struct run_filter *filter, const struct runs *runs, size_t run_count,
                      const struct key_test *tests, size_t test_count);
void run_filter_release(struct run_filter *filter);

#endif
