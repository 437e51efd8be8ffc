/* The small tables that are no module's: the software layer, and the facts of each run. */
#ifndef REDUCE_SQL_SOFTWARE_TABLES_H
#define REDUCE_SQL_SOFTWARE_TABLES_H

#include "reduce/analysis/module.h"

enum { SOFTWARE_TABLES = 6 };
extern const struct module software_table_modules[SOFTWARE_TABLES];

#endif
