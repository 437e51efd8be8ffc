/* The software layer as tables. Those of a run with regions have the code that any region touches, once. */
#ifndef REDUCE_SQL_SOFTWARE_TABLES_H
#define REDUCE_SQL_SOFTWARE_TABLES_H

#include "reduce/sql/computed_rows.h"

enum { SOFTWARE_TABLES = 5 };
extern const struct computed_table software_layer_tables[SOFTWARE_TABLES];

#endif
