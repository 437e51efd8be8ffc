/* The rows of a view, in each window of a run in turn. */
#ifndef REDUCE_SQL_VIEW_ROWS_H
#define REDUCE_SQL_VIEW_ROWS_H

#include "reduce/sql/sql_table.h"

extern const struct row_source view_rows;

#endif
