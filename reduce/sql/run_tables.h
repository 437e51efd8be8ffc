/* The tables that are computed for a run: its software layer, `runs`, `regions`, and that of each module. */
#ifndef REDUCE_SQL_RUN_TABLES_H
#define REDUCE_SQL_RUN_TABLES_H

#include "reduce/sql/computed_rows.h"

size_t run_table_count(void);
struct computed_table run_table_at(size_t index);

#endif
