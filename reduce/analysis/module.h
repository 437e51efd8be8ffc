/* A module turns one run's MFIR into a table. An analysis holds the run, the filter and the tables made so far. */
#ifndef REDUCE_ANALYSIS_MODULE_H
#define REDUCE_ANALYSIS_MODULE_H

#include "compiler/mfir/reader.h"
#include "reduce/table.h"

struct analysis;

enum { FILTER_FUNCTION = 1, FILTER_PC = 2, FILTER_CLASS = 4, FILTER_SEQ = 8 };

/* Narrows the instructions from which symptoms, chains and diagnoses start. */
struct analysis_filter {
    unsigned given; /* a union of FILTER_ */
    const char *function, *class_name;
    int64_t pc, seq;
};

struct module {
    const char *name, *description; /* the name is also that of its SQL table */
    const struct table_column *columns;
    size_t column_count;
    unsigned filters; /* those that it obeys */
    /* Fills the empty `table`. Where the source lacks what it needs, it leaves it empty and says so in a note. */
    bool (*run)(struct analysis *analysis, struct table *table, struct error *err);
};

/* The modules of reduce/modules/registry.c, in its order. */
size_t module_count(void);
const struct module *module_at(size_t index);
/* The error suggests a near name. */
const struct module *module_find(const char *name, struct error *err);

/* The run must be compiled. `filter` may be null; its text must outlive the analysis. */
struct analysis *analysis_open(const char *run_directory, const struct analysis_filter *filter, struct error *err);
void analysis_close(struct analysis *analysis);
struct mfir *analysis_mfir(const struct analysis *analysis);

/* The named module's table, made on first use. The analysis owns it. Null after an error, damaged MFIR included. */
const struct table *analysis_table(struct analysis *analysis, const char *module, struct error *err);

#endif
