/* One HTML file: the files of assets/ around the data. */
#ifndef REDUCE_REPORT_PAGE_H
#define REDUCE_REPORT_PAGE_H

#include "common/json.h"

/* Atomic, as file_write is. */
bool page_write(const json_t *data, const char *path, struct error *err);

#endif
