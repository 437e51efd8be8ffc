/* The modules' tables as a campaign keeps them, in RUN/tables/MODULE.json, so that summaries need no MFIR. */
#ifndef REDUCE_SUMMARY_STORED_H
#define REDUCE_SUMMARY_STORED_H

#include "reduce/table.h"

enum { STORED_ROWS = 500 };

/* The modules that every traced run keeps. Ends with a null pointer. */
extern const char *const stored_modules[];

/* Keeps the first STORED_ROWS rows, and notes a cut; `causes` is folded instead. */
bool stored_write(const char *run_directory, const char *module, const struct table *table, struct error *err);
struct table *stored_read(const char *run_directory, const char *module, struct error *err);

/* The first `rows` rows of `causes` that have a PC, and then the rest as one row for each cause, with no PC. Its
 * cycles have the same sum. */
struct table *stored_fold_causes(const struct table *causes, size_t rows);

#endif
