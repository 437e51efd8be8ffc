/* Runs of RV64 instructions laid out for hart_run. A block is entered at its top and left at any taken branch. */
#ifndef SIM_ISA_BLOCK_H
#define SIM_ISA_BLOCK_H

#include "sim/isa/space.h"

enum { BLOCK_INSTRUCTIONS = 64, BLOCK_BUCKETS = 1 << 14 };

/* What a slot can hold besides an instruction. */
enum {
    SLOT_NOTHING = OP_COUNT, /* an instruction without effect */
    SLOT_STEP,               /* leaves the block, for hart_step to do the next instruction */
    SLOT_CONTINUE,           /* leaves a full block for the next */
    SLOT_CALL,               /* these three bring the call stack up to date, and then jump */
    SLOT_INDIRECT_CALL,
    SLOT_RETURN,
    SLOT_KINDS,
};

struct slot {
    const void *handler;
    struct block *target; /* of a direct branch or jump, once it has been taken */
    int32_t imm;
    uint32_t exits; /* how often the block was left here, modulo 2^32 */
    uint8_t rd, rs1, rs2, rs3;
    uint8_t offset;   /* from the block's pc, in halfwords */
    uint8_t retired;  /* the instructions done when the block is left here */
    uint8_t rounding; /* the rm field */
    uint8_t length;   /* of a branch or jump, in bytes; else 0 */
};

struct block {
    uint64_t pc;
    struct block *next_in_bucket, *older;
    size_t slot_count;
    struct slot slots[];
};

struct block_cache {
    struct block *buckets[BLOCK_BUCKETS];
    struct block *newest;
};

/* `handlers` has SLOT_KINDS entries; an instruction without one is left to hart_step. */
struct block *block_translate(struct space *space, uint64_t pc, const void *const *handlers);
void block_cache_destroy(struct block_cache *cache);

static inline struct block *block_at(struct space *space, uint64_t pc, const void *const *handlers)
{
    for (struct block *block = space->blocks->buckets[pc / 2 % BLOCK_BUCKETS]; block; block = block->next_in_bucket)
        if (LIKELY(block->pc == pc))
            return block;
    return block_translate(space, pc, handlers);
}

static inline uint64_t slot_pc(const struct block *block, const struct slot *slot)
{
    return block->pc + 2U * slot->offset;
}

/* Reports the instructions that hart_run has retired since the last call, by the pc that ends their basic block; a pc
 * can come more than once. Call it at least every 2^32 instructions. It omits the few that hart_run leaves to
 * hart_step, and what ran before the program last changed its code. */
void block_drain_counts(struct space *space, void (*report)(void *context, uint64_t pc, uint64_t instructions),
                        void *context);

#endif
