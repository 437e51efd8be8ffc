/* The window's instructions, each classed by its longest phase: top-down analysis without slots. */
#ifndef REDUCE_ANALYSIS_INSTRUCTION_CLASSES_H
#define REDUCE_ANALYSIS_INSTRUCTION_CLASSES_H

#include "reduce/analysis/analysis.h"

enum instruction_class {
    CLASS_RETIRING,
    CLASS_FRONTEND,
    CLASS_MEMORY,
    CLASS_DEPENDENCY,
    CLASS_STRUCTURAL,
    CLASS_IQ_UNKNOWN,
    CLASS_CASCADE,
    CLASS_BANDWIDTH,
    CLASS_EXECUTE,
    CLASS_COUNT
};

struct class_traits {
    const char *path; /* in a tree */
    bool backend_core;
    int column; /* a source that records it can tell this class, so a count of 0 means something; or -1 */
};

extern const struct class_traits class_traits[CLASS_COUNT];

struct class_counts {
    int64_t retired[CLASS_COUNT];
    int64_t squashed[SQUASH_COUNT];
    int64_t core_near_squash; /* backend-core instructions that were dispatched soon after a misprediction */
    int64_t core_drain_cycles, core_execute_cycles;
    int64_t cycles_near_squash, commit_cycles; /* of the window: those as soon after one, and those with a commit */
};

/* False, with a note, if the source does not date every stage from dispatch on. */
bool instruction_classes_count(struct analysis *analysis, struct table *table, struct class_counts *counts);
void class_counts_add(struct class_counts *sum, const struct class_counts *part, int64_t weight);

#endif
