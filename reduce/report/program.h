/* What a page shows of the user's program: its calls, lines and data, each cut to a bounded number of rows. */
#ifndef REDUCE_REPORT_PROGRAM_H
#define REDUCE_REPORT_PROGRAM_H

#include "reduce/analysis/module.h"

/* Adds the encoded tables `callers`, `lines`, `source` and `objects`. It reads the source files. */
bool program_add_tables(json_t *tables, struct analysis *analysis, struct error *err);
/* The costliest rows of the module `objects`, with the columns that the page shows. */
json_t *program_encode_objects(const struct table *objects);

#endif
