/* The tables of a whole campaign. Only runs with a good status enter any but `runs` and `host`. */
#ifndef REDUCE_SUMMARY_SUMMARY_H
#define REDUCE_SUMMARY_SUMMARY_H

#include "reduce/summary/results.h"
#include "reduce/table.h"

enum summary_table {
    SUMMARY_RUNS,
    SUMMARY_TMA,
    SUMMARY_SYMPTOMS,
    SUMMARY_CAUSES,
    SUMMARY_DIAGNOSIS, /* a row a run, as the paper's Table 5 */
    SUMMARY_SPEEDUP,
    SUMMARY_WHATIF,
    SUMMARY_HOST,
    SUMMARY_TABLES
};

struct summary {
    const struct results *results;
    struct table *tables[SUMMARY_TABLES];
};

/* The stem of each table's CSV file. */
extern const char *const summary_names[SUMMARY_TABLES];

struct summary *summary_create(const struct results *results, struct error *err);
void summary_destroy(struct summary *summary);
/* Writes RESULTS/summary/. */
bool summary_write(const struct summary *summary, struct error *err);

/* For people: a row for each good run with its IPC and level-1 shares, and each run's worst symptoms. */
struct table *summary_tma_overview(const struct summary *summary);
struct table *summary_symptom_overview(const struct summary *summary);

#endif
