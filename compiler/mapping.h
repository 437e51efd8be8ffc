/* Where the columns of a trace's tables go in MFIR, by their events' roles. */
#ifndef COMPILER_MAPPING_H
#define COMPILER_MAPPING_H

#include "compiler/mfir/schema.h"
#include "tracer/domain.h"

struct column_mapping {
    int target; /* a column of the relation, or -1 */
    /* For words: how many the domain lists, and their numbers in MFIR unless those are the same. */
    size_t word_count;
    int64_t *words;
};

struct table_mapping {
    int relation; /* -1 for an event that writes no rows */
    bool derives_issue_bound;
    struct column_mapping columns[TRACE_MAX_FIELDS];
};

struct mapping {
    struct table_mapping *tables;
    int table_count;
    struct mfir_relation *own; /* borrows the domains' names */
    int own_count;
};

/* The mapping must be released, also after a failure. */
bool mapping_init(struct mapping *mapping, const struct trace_domains *domains, struct error *err);
void mapping_release(struct mapping *mapping);

#endif
