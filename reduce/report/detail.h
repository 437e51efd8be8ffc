/* The tables that only a run's own view needs, packed into one string that the page unpacks when that view opens.
 * A campaign keeps it in RUN/tables/report.json, so that its report needs no MFIR. */
#ifndef REDUCE_REPORT_DETAIL_H
#define REDUCE_REPORT_DETAIL_H

#include "reduce/analysis/module.h"

json_t *detail_create(struct analysis *analysis, struct error *err);
bool detail_store(struct analysis *analysis, const char *run_directory, struct error *err);
/* Null if the file is missing or of another format. */
json_t *detail_read(const char *run_directory);

#endif
