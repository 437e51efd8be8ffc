/* What a stretch of instructions did, as far as caches and predictors can see: its accesses and its branches, each in
 * program order. A source adds to it without branching on an instruction's kind, which the host could not predict. */
#ifndef SIM_SOURCE_BATCH_H
#define SIM_SOURCE_BATCH_H

#include "sim/machine/machine.h"
#include "sim/source/source.h"

/* An instruction has at most a fetch, and an access for each micro-op, which reaches into two lines. */
enum { BATCH_INSTRUCTIONS = 256, BATCH_ACCESSES = BATCH_INSTRUCTIONS * (1 + 2 * CRACK_LIMIT_MICRO_OPS) };

/* Within one line. */
struct batch_access {
    uint64_t address, pc;
    enum access_kind kind;
};

struct batch_branch {
    uint64_t pc, next_pc;
    uint8_t control; /* enum control */
    uint8_t length;  /* in bytes; 0 if it is unknown */
    bool taken;
};

struct source_batch {
    uint64_t fetched_line; /* the last; it is kept from one batch to the next */
    size_t access_count, branch_count;
    struct batch_access accesses[BATCH_ACCESSES];
    struct batch_branch branches[BATCH_INSTRUCTIONS];
};

static inline void batch_add_fetch(struct source_batch *batch, uint64_t pc)
{
    batch->accesses[batch->access_count] = (struct batch_access){pc, pc, ACCESS_FETCH};
    batch->access_count += pc / LINE_BYTES != batch->fetched_line;
    batch->fetched_line = pc / LINE_BYTES;
}

/* Nothing is added for 0 bytes. */
static inline void batch_add_data(struct source_batch *batch, struct batch_access access, unsigned bytes)
{
    batch->accesses[batch->access_count] = access;
    batch->access_count += bytes != 0;
    if (access.address % LINE_BYTES + bytes > LINE_BYTES)
        batch->accesses[batch->access_count++] =
            (struct batch_access){access.address + bytes - 1, access.pc, access.kind};
}

/* Nothing is added for CONTROL_NONE. */
static inline void batch_add_branch(struct source_batch *batch, struct batch_branch branch)
{
    batch->branches[batch->branch_count] = branch;
    batch->branch_count += branch.control != CONTROL_NONE;
}

#endif
