/* The whole window's critical path, summed. */
#ifndef REDUCE_ANALYSIS_CRITICAL_PATH_H
#define REDUCE_ANALYSIS_CRITICAL_PATH_H

#include "reduce/analysis/path.h"

/* The key is an address and a cause; the one counter is cycles. */
const struct tally *critical_path(struct analysis *analysis);
void critical_path_by_cause(struct analysis *analysis, int64_t cycles[CAUSE_COUNT]);

/* clang-format off */
#define CAUSE_COLUMNS \
    {"cause", CELL_TEXT, "what the cycles were spent on"}, \
    {"cycles", CELL_INTEGER, "cycles of the critical path"}, \
    {"share", CELL_SHARE, "of the window"}
/* clang-format on */

/* Sets the cells that name the place of an address, such as its function. `pc` may be MFIR_NULL. */
typedef void place_namer(const struct analysis *analysis, int64_t pc, struct cell *cells);

/* Fills a table of a place's columns and then CAUSE_COLUMNS: a row for each place and cause, the largest first. */
void critical_path_tabulate(struct analysis *analysis, place_namer *name_place, struct table *table);

#endif
