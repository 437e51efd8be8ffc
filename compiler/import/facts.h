/* What an import may have to infer. It counts each, and says so. */
#ifndef COMPILER_IMPORT_FACTS_H
#define COMPILER_IMPORT_FACTS_H

#include "common/vocabulary.h"

/* X(constant, what and from what) */
#define INFERRED_FACTS(X)                                                                                       \
    X(FACT_CLASSES, "unit classes and kinds of branch, from the disassembly")                                   \
    X(FACT_MICRO_OPS, "later micro-ops of an instruction, from different texts at one address")                 \
    X(FACT_PRODUCERS, "register producers, from the names of registers")                                        \
    X(FACT_LOAD_DATA, "the return of a load's data, from its first consumer's issue or its own commit")         \
    X(FACT_MISPREDICTIONS, "mispredictions, from what was squashed after a branch")                             \
    X(FACT_MEMORY_ORDER, "memory-order squashes, where a load that passed a store is fetched again")            \
    X(FACT_AWAITED_STORE, "a wait for an older store or fence, where an access issues as that completes")       \
    X(FACT_REPLAY, "a load's first issue, where it was ready long before the issue that the log has")           \
    X(FACT_SERIALIZING, "a wait to run alone, where a system instruction or an atomic follows all older work")  \
    X(FACT_PORT, "a wait for a port, where older instructions of the same class kept issuing")                  \
    X(FACT_FETCH_WAIT, "a wait for an instruction's line, where fetch stands still for no other reason")        \
    X(FACT_FULL_WINDOW, "a full window, where dispatch resumes just after a commit")                            \
    X(FACT_FULL_STORE_QUEUE, "a full store queue, where a store is dispatched just after an older one is done") \
    X(FACT_FULL_QUEUE, "a full fetch queue, where fetch resumes just after a dispatch")                         \
    X(FACT_LAST_INPUTS, "each stage's last input, from the times of the stages")

enum inferred_fact { INFERRED_FACTS(WORD_CONSTANT) FACT_COUNT };

/* For how many rows each was inferred. */
struct facts {
    int64_t rows[FACT_COUNT];
};

#endif
