/* The first level of the top-down tree, as columns of a table. `slots` is indexed by enum topdown. */
#ifndef REDUCE_ANALYSIS_TOPDOWN_H
#define REDUCE_ANALYSIS_TOPDOWN_H

#include "reduce/analysis/slots.h"
#include "reduce/analysis/weighting.h"

/* clang-format off */
#define TOPDOWN_COLUMNS \
    {"retiring", CELL_INTEGER, "slots that retired"}, \
    {"bad_speculation", CELL_INTEGER, "slots that were squashed, or empty during recovery"}, \
    {"frontend", CELL_INTEGER, "slots for which no instruction had arrived"}, \
    {"backend", CELL_INTEGER, "slots in which dispatch was blocked"}, \
    {"slots", CELL_INTEGER, "the sum of those four"}

#define TOPDOWN_PLACE_COLUMNS { \
    {"pc", CELL_ADDRESS, "address of the instruction, or the function's first"}, \
    COLUMN_FUNCTION, \
    TOPDOWN_COLUMNS, \
    {"share", CELL_SHARE, "of width x cycles"}, \
    COLUMN_MODULE}
/* clang-format on */

static inline int64_t topdown_sum(const int64_t *slots)
{
    return slots[TOPDOWN_RETIRING] + slots[TOPDOWN_BAD_SPECULATION] + slots[TOPDOWN_FRONTEND] + slots[TOPDOWN_BACKEND];
}

#define TOPDOWN_CELLS(slots)                                                                 \
    cell_integer((slots)[TOPDOWN_RETIRING]), cell_integer((slots)[TOPDOWN_BAD_SPECULATION]), \
        cell_integer((slots)[TOPDOWN_FRONTEND]), cell_integer((slots)[TOPDOWN_BACKEND]),     \
        cell_integer(topdown_sum(slots))

/* The key is an address, and the counters are its slots. */
const struct tally *topdown_by_pc(struct analysis *analysis);
/* Fills a table of TOPDOWN_PLACE_COLUMNS from such a tally. */
void topdown_tabulate(const struct analysis *analysis, const struct tally *places, struct table *table);
void topdown_share(const struct run_view *view, struct table *table);

/* The sum_rules of such a table, given the function that fills it. */
#define TOPDOWN_NAMES "retiring,bad_speculation,frontend,backend"
#define TOPDOWN_RULES(count)                                                                         \
    {                                                                                                \
        count, .keys = "pc,function,module", .sums = TOPDOWN_NAMES, .total = "slots," TOPDOWN_NAMES, \
               .order = "-slots", .finish = topdown_share                                            \
    }

#endif
