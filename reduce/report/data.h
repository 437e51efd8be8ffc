/* The data of a page, as assets/data.js reads it: what every page has, and the tables of one window. */
#ifndef REDUCE_REPORT_DATA_H
#define REDUCE_REPORT_DATA_H

#include "reduce/analysis/module.h"
#include "reduce/fixes/measurements.h"

struct report_data {
    json_t *root;                     /* owns the others */
    json_t *tables, *meanings, *runs; /* by name, by name, and an array of entries */
};

struct report_data data_create(const char *name);

/* As encode_table, with `cautions`: the text of each caution that the rows name. */
json_t *data_encode_fixes(const struct table *fixes, size_t rows);

/* Each gives an object of encoded tables by name: the stored modules' largest rows. */
json_t *data_fresh_tables(struct analysis *analysis, struct error *err);
/* `measured` may be null. */
json_t *data_stored_tables(const char *run_directory, const struct measurements *measured, struct error *err);
/* An untraced run has only the first level of `tma`, from the core's own counters in its result. */
json_t *data_counted_tables(const char *run_directory, struct error *err);

#endif
