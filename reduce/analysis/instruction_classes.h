/* The window's instructions, each classed by its longest phase: top-down analysis without slots. */
#ifndef REDUCE_ANALYSIS_INSTRUCTION_CLASSES_H
#define REDUCE_ANALYSIS_INSTRUCTION_CLASSES_H

#include "reduce/analysis/analysis.h"

/* The classes of retired instructions, as paths in a tree. Those from CLASS_DEPENDENCY on are the backend core's. */
/* clang-format off */
#define INSTRUCTION_CLASSES(X) \
    X(CLASS_RETIRING, "retiring") X(CLASS_FRONTEND, "frontend") X(CLASS_MEMORY, "backend-memory") \
    X(CLASS_DEPENDENCY, "backend-core/iq-wait/dependency") X(CLASS_STRUCTURAL, "backend-core/iq-wait/structural") \
    X(CLASS_IQ_UNKNOWN, "backend-core/iq-wait/unknown") X(CLASS_CASCADE, "backend-core/rob-drain/cascade") \
    X(CLASS_BANDWIDTH, "backend-core/rob-drain/bandwidth") X(CLASS_EXECUTE, "backend-core/execute")
enum instruction_class { INSTRUCTION_CLASSES(WORD_CONSTANT) CLASS_COUNT };
/* clang-format on */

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
