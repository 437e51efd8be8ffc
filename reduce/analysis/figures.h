/* Tables of named figures, each labelled with the kind of evidence that it is. */
#ifndef REDUCE_ANALYSIS_FIGURES_H
#define REDUCE_ANALYSIS_FIGURES_H

#include "reduce/table.h"

/* clang-format off */
#define FIGURE_COLUMNS { \
    {"figure", CELL_TEXT, "its name"}, \
    {"value", CELL_NULL, "a count, a mean or a share; null where there is nothing to measure"}, \
    {"basis", CELL_TEXT, "measured, correlation (no proof of a cause) or causal (from recorded edges)"}, \
    {"meaning", CELL_TEXT, "what it is"}}
/* clang-format on */

enum basis { BASIS_MEASURED, BASIS_CORRELATION, BASIS_CAUSAL };

static inline void figure_add(struct table *table, const char *name, struct cell value, enum basis basis,
                              const char *meaning)
{
    static const char *const names[] = {"measured", "correlation", "causal"};
    TABLE_ROW(table, cell_text(name), value, cell_text(names[basis]), cell_text(meaning));
}

#endif
