/* What a recording holds.
 *
 * A block is a run of instructions that lie one after the other, of which only the last can jump. A thread's stream is
 * the blocks that it ran, each with the addresses of its accesses, so a branch's outcome is where the next block
 * starts. A position counts the instructions that one thread has run since it began. A recording that was cut holds
 * only some spans of positions, which keep their numbers. */
#ifndef SIM_RECORDING_MODEL_H
#define SIM_RECORDING_MODEL_H

#include "sim/crack/crack.h"

enum { BLOCK_LIMIT_INSTRUCTIONS = 256, BLOCK_LIMIT_ACCESSES = 1024 };

/* The address of an access that did not happen, such as a masked one. */
#define RECORDED_NO_ADDRESS UINT64_C(0)

struct recorded_instruction {
    uint8_t length, access_count;
};

struct recorded_block {
    uint64_t pc;
    const uint8_t *code; /* the bytes of all its instructions */
    const struct recorded_instruction *instructions;
    const struct access_shape *accesses; /* of all its instructions, in order */
    uint32_t code_bytes, instruction_count, access_count;
};

/* `end` is left out. */
struct recorded_range {
    uint64_t start, end;
};

enum { RECORDED_FRAMES = 16 };
#define RECORDED_FOR_EVER UINT64_MAX

/* A block of the heap, as docs/mfir.md defines it. */
struct recorded_allocation {
    uint64_t address, bytes;
    uint64_t first, last; /* positions of one thread; `last` may be RECORDED_FOR_EVER */
    enum allocator allocator;
    uint32_t stack;                   /* equal numbers mean equal frames */
    const uint64_t *return_addresses; /* RECORDED_FRAMES of them, innermost first, with 0 after the last */
};

#endif
