/* Defining a module, which means saying what its table is for a run with regions. There are three ways:
 *
 * SUMMED_MODULE   The regions' rows are added up by their keys, as a struct sum_rules says.
 * DERIVED_MODULE  One function makes the table from a view, be that a window or a whole: from other modules' tables,
 *                 or from counts that it weighs itself. It passes every count that it shows through `view->scale`.
 * WINDOW_MODULE   The rows belong to one window, as a chain does. The whole shows those of the region that a
 *                 region_chooser picks, and a note says which. */
#ifndef REDUCE_ANALYSIS_WEIGHTING_H
#define REDUCE_ANALYSIS_WEIGHTING_H

#include "reduce/analysis/analysis.h"
#include "reduce/analysis/notes.h"
#include "reduce/analysis/run_view.h"
#include "reduce/analysis/sum_rows.h"

/* Each defines NAME_module from its array of columns. */
#define WINDOW_MODULE(name, columns, filters, run, chooser, description) \
    DEFINE_MODULE(name, columns, run, description, filters, .choose = (chooser))

#define SUMMED_MODULE(name, columns, filters, rules, description)                                   \
    static bool name##_of_window(struct analysis *analysis, struct table *table, struct error *err) \
    {                                                                                               \
        return sum_rows_of_window(analysis, &(rules), table, err);                                  \
    }                                                                                               \
    DEFINE_MODULE(name, columns, name##_of_window, description, filters, .sum = &(rules))

#define DERIVED_MODULE(name, columns, filters, tabulator, description)                              \
    static bool name##_of_window(struct analysis *analysis, struct table *table, struct error *err) \
    {                                                                                               \
        return derive_of_window(analysis, tabulator, table, err);                                   \
    }                                                                                               \
    DEFINE_MODULE(name, columns, name##_of_window, description, filters, .derive = (tabulator))

#define DEFINE_MODULE(name, columns, run, description, filters, way) \
    static const struct module_rules name##_rules = {filters, way};  \
    const struct module name##_module = {#name, description, columns, COUNT_OF(columns), &name##_rules, run}

bool derive_of_window(struct analysis *analysis, run_tabulator *derive, struct table *table, struct error *err);

/* `table` takes the visitor's notes. For a whole it is an empty one with the same columns, which is then dropped. */
typedef bool region_visitor(void *context, struct analysis *analysis, const struct run_region *region,
                            struct table *table, struct error *err);
/* Visits each region of a whole in order; a single window is one region of weight 1. The notes end up in `table`,
 * which may be null. The visitor must not use the view. */
bool run_view_visit(struct run_view *view, region_visitor *visit, void *context, struct table *table,
                    struct error *err);

/* A pass over all regions whose result several modules present. Null after an error. */
typedef struct tally *run_view_pass(struct run_view *view, struct error *err);
/* Runs `pass` on first use. The view owns the result. */
const struct tally *run_view_run_pass(struct run_view *view, run_view_pass *pass, struct error *err);

/* Where results for the whole view are kept. Those of a single window are its analysis's. */
struct memos *run_view_memos(struct run_view *view);

/* The first region in which a column of the module's table, summed and weighted, is largest. */
bool run_view_find_largest(struct run_view *view, const struct module *module, const char *column, size_t *region,
                           struct error *err);

#endif
