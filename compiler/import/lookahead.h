/* Holds instructions back, for what only younger ones can tell: when a load's data came, and how quick the core is at
 * its quickest. It also finds the producers of registers. */
#ifndef COMPILER_IMPORT_LOOKAHEAD_H
#define COMPILER_IMPORT_LOOKAHEAD_H

#include "compiler/import/facts.h"
#include "compiler/import/logged.h"

/* The least distances so far, among retired instructions. Each is INT64_MAX until one is seen. */
struct quickest {
    int64_t front_end; /* from fetch to dispatch */
    int64_t issue;     /* from dispatch to issue */
    int64_t commit;    /* from writeback to commit */
    int64_t redirect;  /* from a branch's issue to the next fetch, with squashed instructions between */
};

/* `ready` is the cycle by which it was dispatched and had its operands, or null. */
struct released {
    struct logged_instruction *instruction;
    int64_t ready;
};

struct lookahead;

struct lookahead *lookahead_create(struct mfir_writer *writer, struct facts *facts);
void lookahead_destroy(struct lookahead *lookahead);
/* In fetch order, and only after lookahead_release has returned nothing. */
void lookahead_add(struct lookahead *lookahead, const struct logged_instruction *instruction);
/* The oldest instruction, if enough have followed it or `at_end`; else null. It lasts until the next is added. */
struct released lookahead_release(struct lookahead *lookahead, bool at_end);
const struct quickest *lookahead_quickest(const struct lookahead *lookahead);

#endif
